"""Text representations for Chinese and English, as scikit-learn transformers.

The names here are the public API. The subpackages are private.
"""

from .discrete.bag_of_words import BagOfWords
from .discrete.bm25 import BM25
from .discrete.convert import from_sklearn
from .discrete.ngrams import NGramVectorizer
from .discrete.one_hot import OneHot
from .discrete.sequence import SequenceIndexer
from .discrete.tfidf import SmoothedTfidf
from .language.ngram_model import NGramLanguageModel
from .retrieval.keywords import KeywordExtractor
from .retrieval.search import SearchIndex
from .text.tokenizer import Tokenizer

__version__ = "0.1.0"

__all__ = [
    "BM25",
    "BagOfWords",
    "KeywordExtractor",
    "NGramLanguageModel",
    "NGramVectorizer",
    "OneHot",
    "SearchIndex",
    "SequenceIndexer",
    "SmoothedTfidf",
    "Tokenizer",
    "from_sklearn",
]
