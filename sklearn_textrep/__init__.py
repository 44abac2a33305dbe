"""Text representations for Chinese and English, as scikit-learn transformers.

The public API is the names here and in the modules `datasets` and `dask`. The rest is
private.
"""

from ._core.caller import DataWarning, ParameterWarning
from ._core.fonts import use_chinese_font
from ._core.validation import InvalidInputError
from ._saved.paths import add_old_paths as _add_old_paths
from .compose.columns import JoinColumns
from .compose.hybrid import HybridVectorizer
from .compose.pairs import PairVectorizer
from .contextual.bert import BertEncoder
from .contextual.elmo import ElmoEncoder
from .contextual.sentence import SentenceEncoder
from .discrete.bag_of_words import BagOfWords
from .discrete.bm25 import BM25
from .discrete.convert import from_sklearn
from .discrete.export import to_sklearn
from .discrete.hashed import HashedVectorizer
from .discrete.ngrams import NGramVectorizer
from .discrete.one_hot import OneHot
from .discrete.sequence import SequenceIndexer
from .discrete.text_vectorizer import TextVectorizer
from .discrete.tfidf import SmoothedTfidf
from .embeddings.cooccurrence import Cooccurrence
from .embeddings.glove import GloVe
from .embeddings.lsa import LsaVectorizer
from .embeddings.pretrained import PretrainedVectors
from .embeddings.word2vec import Word2Vec
from .embeddings.word_vectors import WordVectors
from .inspection.class_terms import explain_model
from .inspection.plotting import plot_terms
from .inspection.prediction import explain_prediction
from .language.ngram_model import NGramLanguageModel
from .phrases.keywords import KeywordExtractor
from .phrases.new_words import find_new_words
from .retrieval.search import SearchIndex
from .tasks.classifier import TextClassifier
from .tasks.topics import TopicModel
from .text.tokenizer import Tokenizer

_add_old_paths()

__version__ = "0.3.0"

__all__ = [
    "BM25",
    "BagOfWords",
    "BertEncoder",
    "Cooccurrence",
    "DataWarning",
    "ElmoEncoder",
    "GloVe",
    "HashedVectorizer",
    "HybridVectorizer",
    "InvalidInputError",
    "JoinColumns",
    "KeywordExtractor",
    "LsaVectorizer",
    "NGramLanguageModel",
    "NGramVectorizer",
    "OneHot",
    "PairVectorizer",
    "ParameterWarning",
    "PretrainedVectors",
    "SearchIndex",
    "SentenceEncoder",
    "SequenceIndexer",
    "SmoothedTfidf",
    "TextClassifier",
    "TextVectorizer",
    "Tokenizer",
    "TopicModel",
    "Word2Vec",
    "WordVectors",
    "explain_model",
    "explain_prediction",
    "find_new_words",
    "from_sklearn",
    "plot_terms",
    "to_sklearn",
    "use_chinese_font",
]
