"""Language codes."""

import re
from collections.abc import Collection

from asrlm.core.errors import AsrlmError, quote

ENGLISH = "en"
CODE = re.compile(r"([a-z]{2,3})([-_][a-z0-9]{2,8})*")


def language_code(code: str) -> str:
    """Without its region or script: `pt` for `pt-BR`."""
    if not (match := CODE.fullmatch(str(code).strip().lower())):
        remedy = "Give its ISO 639 code, such as en, de or tr."
        raise AsrlmError(f"{quote(str(code))} is no language code", remedy=remedy)
    return match[1]


def check_served(language: str, served: Collection[str], step: str, otherwise: str = "") -> None:
    if language not in served:
        remedy = f"It serves: {', '.join(served)}. {otherwise}"
        raise AsrlmError(f"{step} does not serve the language {quote(language)}", remedy=remedy)
