from .api.error_rates import align as align
from .api.error_rates import cer as cer
from .api.error_rates import wer as wer
from .api.experiments import compare as compare
from .api.experiments import run_recipe as run_recipe
from .api.language_models import perplexity as perplexity
from .api.language_models import train_ngram as train_ngram
from .api.prediction import predict as predict
from .api.rescoring import Rescoring as Rescoring
from .api.rescoring import read_hypotheses as read_hypotheses
from .api.rescoring import rescore as rescore
from .api.rescoring import tune as tune
from .core.errors import AsrlmError as AsrlmError
from .core.interfaces import LanguageModel as LanguageModel
from .core.interfaces import Scorer as Scorer
from .core.vocabulary import Vocabulary as Vocabulary
from .core.weights import Weights as Weights
from .formats.transcripts import read_transcripts as read_transcripts
from .metrics.characters import CharacterErrors as CharacterErrors
from .metrics.perplexity import Perplexity as Perplexity
from .metrics.wer import WordErrors as WordErrors
from .models.loading import load_model as load_model
from .models.ngram.model import NgramModel as NgramModel
from .report.prediction import Prediction as Prediction
from .report.results import Comparison as Comparison
from .report.results import Results as Results

__version__: str
