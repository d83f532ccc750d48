"""Notes tell the user of a fallback or an assumption. They go to the logger `asrlm`."""

import logging

logger = logging.getLogger("asrlm")


def note(message: str) -> None:
    logger.warning("%s", message)
