"""Documents as sequences of token ids."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, cast

import numpy as np

from .._core.typing import Array, Documents, FilePath, Matrix
from .._core.validation import (
    COLLECTION,
    DTYPE,
    NONE,
    PATH,
    STRING,
    InvalidInputError,
    Rule,
    check_strings,
    integer,
    one_of,
)
from ..counting.rows import RowStack
from ..counting.vocabulary import (
    GivenTerms,
    Selection,
    VocabularyOption,
    read_vocabulary,
)
from ..text.analyzer import Analyzer
from ..text.options import TextOptions
from ..text.positions import MAX_LENGTH, TokenStream, concatenate, offsets_of
from ..text.read import check_paired
from ..text.wordpiece import WordPieceCutter, has_word_pieces, read_vocab_file
from .model import Recipe, TermModel
from .sequence_layout import SequenceLayout
from .vectorizer import Vectorizer, split_rows


@dataclass(repr=False, eq=False, kw_only=True)
class SequenceIndexer(Vectorizer):
    """Turn each document into a row of token ids, as neural networks take it.

    A learned vocabulary has the special tokens first, then the words by falling
    frequency, ties by term.

    Parameters
    ----------
    analyzer : {"auto", "word", "char", "wordpiece"}, default="auto"
        What a token is. ``"wordpiece"`` is BERT's, and needs a `vocabulary` and the
        ``wordpiece`` extra. ``"auto"`` is that if `vocabulary` has pieces such as
        ``##ing`` and neither `tokenizer` nor `token_pattern` is set, and else words.
    max_length : int, default=None
        The width of a row, [CLS] and [SEP] included. With None, `transform` is as wide
        as the longest training document, and `encode` truncates nothing.
    padding, truncation : {"post", "pre"}, default="post"
        The end at which a short row is filled and a long one is cut.
    add_cls_sep : bool, default=False
        Whether `cls_token` and `sep_token` frame each row.
    special_tokens : sequence of str, default=("[PAD]", "[UNK]")
        The first entries of a learned vocabulary.
    pad_token, unk_token, cls_token, sep_token : str
        The tokens that play each role. The defaults are BERT's spellings.
    vocabulary : collection of str, mapping or path, default=None
        The tokens to use, in place of learning them. Their ids are kept. A path is a
        BERT ``vocab.txt``.
    max_features : int, default=None
        The size of a learned vocabulary at most, special tokens included.
    dtype : integer dtype, default=None
        The type of the ids. None is int64.
    min_df : int or float, default=1
        Drops terms in fewer documents: a count, or a share if a float.
    max_df : int or float, default=1.0
        Drops terms in more documents: a count, or a share if a float.
    tokenizer : str, Tokenizer or callable, default=None
        How text is cut into words. None is `token_pattern` if given, else ``"auto"``.
    token_pattern : str, default=None
        A regular expression that matches a token.
    lowercase : bool, default=True
        Whether to lowercase.
    strip_accents : {"ascii", "unicode"} or callable, default=None
        Removes accents. ``"ascii"`` removes Chinese as well.
    preprocessor : callable, default=None
        Prepares each document, in place of `lowercase` and `strip_accents`.
    stop_words : str, collection of str or path, default=None
        Words to leave out, or ``"english"``, ``"chinese"`` or ``"chinese+english"``.
    input : {"content", "filename", "file"}, default="content"
        Whether a document is text, a path or an open file.
    encoding : str, default="utf-8"
        How bytes and files are decoded.
    decode_error : {"strict", "ignore", "replace"}, default="strict"
        What to do with bytes that are not in `encoding`.
    sparse_output : bool, default=True
        Whether the result is CSR or dense.
    n_jobs : int, default=None
        The number of threads. -1 is one for each core.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    vocabulary_ : dict
        Each token's id.
    fixed_vocabulary_ : bool
        Whether the vocabulary was given, not learned.
    max_length_ : int
        The width of the rows that `transform` gives.

    See Also
    --------
    OneHot : Whether each word is present, or where.

    Notes
    -----
    The vocabulary must have each special token that is needed, so `add_cls_sep` with a
    learned one needs [CLS] and [SEP] in `special_tokens`. Sparse output needs padding
    to be id 0. If a ``vocab.txt`` repeats a token, the last line wins, as in
    transformers.

    In a list of tokens, a special token or a piece of the vocabulary is kept as it is
    spelt. Only ``"wordpiece"`` also finds special tokens in text. The tokenizers
    library cuts for it, on threads of its own.

    Examples
    --------
    >>> from sklearn_textrep import SequenceIndexer
    >>> indexer = SequenceIndexer(sparse_output=False)
    >>> indexer.fit_transform(["good soup", "good tea too"])
    array([[2, 3, 0],
           [2, 4, 5]])
    >>> indexer.vocabulary_
    {'[PAD]': 0, '[UNK]': 1, 'good': 2, 'soup': 3, 'tea': 4, 'too': 5}
    >>> indexer.transform(["good coffee"])
    array([[2, 1, 0]])
    """

    analyzer: str = "auto"
    max_length: int | None = None
    padding: str = "post"
    truncation: str = "post"
    add_cls_sep: bool = False
    special_tokens: Sequence[str] = ("[PAD]", "[UNK]")
    pad_token: str = "[PAD]"
    unk_token: str = "[UNK]"
    cls_token: str = "[CLS]"
    sep_token: str = "[SEP]"
    vocabulary: VocabularyOption | FilePath = None  # type: ignore[assignment]
    # These two are no parameters here: the most frequent token has the lowest id.
    vocabulary_order: str = field(default="frequency", init=False)
    tie_break: str = field(default="term", init=False)

    _rules = {
        "analyzer": one_of("auto", "word", "char", "wordpiece"),
        "max_length": NONE | integer(1, MAX_LENGTH),
        "padding": one_of("post", "pre"),
        "truncation": one_of("post", "pre"),
        "special_tokens": COLLECTION,
        **dict.fromkeys(["pad_token", "unk_token", "cls_token", "sep_token"], STRING),
        "vocabulary": Vectorizer._rules["vocabulary"] | PATH,
        "dtype": NONE
        | Rule(
            "an integer or float type",
            lambda value: DTYPE.accepts(value) and np.dtype(value).kind != "b",
        ),
    }
    _columns_are_terms = False

    def encode(self, X: Documents, pairs: Documents | None = None) -> dict[str, Array]:
        """Give the dense inputs of a deep-learning model, padded to the longest row.

        Parameters
        ----------
        X : documents
            The texts.
        pairs : documents, default=None
            A second text for each. It follows the first, with the token type 1. The
            longer of the two is truncated first.

        Returns
        -------
        dict
            The arrays ``input_ids``, ``attention_mask`` and ``token_type_ids``.
        """
        model = self._usable_model()
        segments = [self._ids(model, X)]
        if pairs is not None:
            segments.append(self._ids(model, pairs))
            check_paired(*(len(segment.lengths) for segment in segments))
        return _layout(model).model_inputs(segments)

    def inverse_transform(self, X: Matrix) -> list[Array]:
        """Give the tokens of each row of ids, of any width, without the padding."""
        model = self._usable_model()
        layout = _layout(model)
        ids = X.toarray() if hasattr(X, "toarray") else np.asarray(X)
        if ids.ndim != 2:
            raise InvalidInputError(
                f"X must be rows of ids, but its shape is {ids.shape}."
            )
        is_token = ids != layout.pad_id
        ids = ids[is_token]
        places = np.searchsorted(layout.ids, ids).clip(max=len(layout.ids) - 1)
        if (unknown := layout.ids[places] != ids).any():
            raise InvalidInputError(f"No token has the id {ids[unknown][0]}.")
        return split_rows(model.terms.names[places], offsets_of(is_token.sum(axis=1)))

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> Array:
        """Name the columns ``"position_0"``, ``"position_1"`` and so on."""
        return super().get_feature_names_out()

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each token's id, special tokens included."""
        model = self._fitted
        terms, ids = model.terms, _layout(model).ids
        if ids[-1] == len(terms) - 1:
            return terms.mapping
        return dict(zip(terms.strings(), ids.tolist(), strict=True))

    @vocabulary_.setter
    def vocabulary_(self, vocabulary: Mapping[str, int]) -> None:
        raise AttributeError("vocabulary_ cannot be set. Pass it as vocabulary=.")

    @property
    def max_length_(self) -> int:
        """The width of the rows that `transform` gives."""
        return self._fitted.n_columns

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.analyzer == "wordpiece" and self.vocabulary is None:
            raise InvalidInputError(
                "vocabulary=None is not allowed with analyzer='wordpiece'. It must be "
                "a model's pieces, such as the path of its vocab.txt."
            )
        if self.add_cls_sep and self.max_length is not None:
            rule = integer(3)._replace(allowed="at least 3 with add_cls_sep=True")
            rule.check("max_length", self.max_length)

    def _roles(self) -> dict[str, str]:
        names = ["pad_token", "unk_token"]
        names += ["cls_token", "sep_token"] if self.add_cls_sep else []
        return {name: getattr(self, name) for name in names}

    def _given_terms(self) -> GivenTerms:
        vocabulary = self.vocabulary
        if vocabulary is None:
            return GivenTerms.of(self._special_tokens(), is_fixed=False)
        if isinstance(vocabulary, str | PathLike):
            vocabulary = read_vocab_file(vocabulary)
        return GivenTerms.of(read_vocabulary(vocabulary))

    def _ids_of_roles(self, given: GivenTerms) -> Iterator[int]:
        source = "vocabulary" if given.is_fixed else "special_tokens"
        for name, token in self._roles().items():
            if (id_ := given.id_of(token)) is None:
                raise InvalidInputError(
                    f"{name}={token!r} is not in {source}. Add it there, or set {name} "
                    "to the token that plays its role."
                )
            yield id_

    def _special_tokens(self) -> dict[str, int]:
        tokens = check_strings("special_tokens", self.special_tokens)
        if len(set(tokens)) < len(tokens):
            raise InvalidInputError(f"special_tokens={tokens} may not repeat a token.")
        if self.max_features is not None and self.max_features <= len(tokens):
            raise InvalidInputError(
                f"max_features={self.max_features} leaves no room for words. It counts "
                f"the special tokens, so it must be above {len(tokens)}."
            )
        return {token: id_ for id_, token in enumerate(tokens)}

    def _check_padding(self, pad_id: int) -> None:
        if self.sparse_output and pad_id:
            raise InvalidInputError(
                f"sparse_output=True needs padding to be id 0, but {self.pad_token!r} "
                f"is id {pad_id}. Set sparse_output=False."
            )

    def _text_options(self, given: GivenTerms | None = None) -> TextOptions:
        given = given or self._given_terms()
        known = sorted(
            str(token)
            for token in self._all_special()
            if given.id_of(token) is not None
        )
        unit = self._unit(given)
        if unit == "wordpiece":
            cutter = WordPieceCutter(
                given.terms, self.unk_token, tuple(known), keeps_pieces=True
            )
            return TextOptions.of(self, analyzer=unit, own_cutter=cutter)
        return TextOptions.of(self, analyzer=unit, kept_tokens=tuple(known))

    def _all_special(self) -> set[str]:
        roles = (self.pad_token, self.unk_token, self.cls_token, self.sep_token)
        return {*roles, *self.special_tokens, "[MASK]"}

    def _unit(self, given: GivenTerms) -> str:
        """Say what a token is, which "auto" leaves to the other parameters."""
        if self.analyzer != "auto":
            return self.analyzer
        is_free = self.tokenizer is None and self.token_pattern is None
        has_pieces = given.is_fixed and has_word_pieces(given.terms)
        return "wordpiece" if is_free and has_pieces else "word"

    def _analyzer(self, given: GivenTerms, **settled: Any) -> Analyzer:
        return replace(self._text_options(given), **settled).resolve_for_fit()

    def _matching_recipe(self, given: GivenTerms, analyzer: Analyzer) -> Recipe:
        if isinstance(analyzer.cutter, WordPieceCutter):
            # A model's pieces are spelt as it means them.
            return self._recipe_with(analyzer, given)
        return super()._matching_recipe(given, analyzer)

    def _terms_of_text(self, given: GivenTerms) -> list[str]:
        special = self._all_special()
        return [term for term in given.terms.strings() if term not in special]

    def _is_word(self, term: str) -> bool:
        # Upper case is meant in [MASK] and the like, and in a model's own file.
        is_models = PATH.accepts(self.vocabulary)
        return term.isalpha() and not is_models and term not in self._roles().values()

    def _learns_weights(self) -> bool:
        return self.max_length is None  # The width of its rows.

    def _selection(self, given: GivenTerms) -> Selection:
        return Selection.of(self, dtype="int64", n_reserved=len(given.ids))

    def _weighting(self, given: GivenTerms) -> SequenceLayout:
        pad_id, unk_id, *frame = self._ids_of_roles(given)
        self._check_padding(pad_id)
        max_length = None if self.max_length is None else int(self.max_length)
        return SequenceLayout(
            np.dtype(np.int64 if self.dtype is None else self.dtype).name,
            given.ids,
            pad_id,
            unk_id,
            (frame[0], frame[1]) if frame else None,
            max_length,
            max_length,
            self.padding,
            self.truncation,
        )

    def _assemble(self, model: TermModel, rows: RowStack) -> Matrix:
        self._check_padding(model.weighting.fill)
        return super()._assemble(model, rows)

    def _ids(self, model: TermModel, X: Documents) -> TokenStream:
        stream = self._stream(model.analyzer, X, expects_texts=model.expects_texts)
        return concatenate(list(stream.scan(model.terms, lambda ids: ids)))


def _layout(model: TermModel) -> SequenceLayout:
    return cast(SequenceLayout, model.weighting)
