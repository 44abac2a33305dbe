"""Save samples of what users keep: `python tests/save_samples.py tests/saved/vN`.

Run it once for each new format version, after save_models.py, and keep the result.
Use the oldest supported NumPy and scikit-learn, with every extra. It adds to the folder

- samples.pickle, a dict from each sample's name to its own pickle;
- samples.json, the texts and what each sample made of them;
- models.json, the same for the models in models.pickle;
- the word lists, vectors and weights that the samples name by relative path.

It uses only the public API, so that it can outlive the private one.
"""

import json
import pickle
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline

import sklearn_textrep as textrep

# Text that a better tokenizer would cut in another way. A saved model must not.
CORPUS = [
    "颱風過後鐵路恢復通車",
    "台风过后铁路恢复通车，人工智能",
    "這家雲吞麵館的麵條很香",
    "\u2f08\u2f2f智能 \uf90a融",  # Kangxi radicals, and a compatibility ideograph.
    "cafe\u0301 and caf\u00e9, in\u00adfor\u00admation",
    "zero\u200bwidth 鐵\u200b路 \ufeffsoup",
    "ＧＰＵ\u3000３．５ ｗｉｆｉ İstanbul ΟΔΟΣ Σ",
    "好吃😀 👍🏽 so\ud800up",
    "It won't boot, and the WiFi doesn't work",
    "收入1,250万元 6.1mmol/L",
    "THE green tea\nleaves",
    "green tea information: good soup, 面条很香, I use C++",
    "他很著急，餅乾的顔色很噁心，得了奬",
    "Apple's _important_ note: 上升12.5%，玛丽•居里 Www.example.com",
]
# For one more partial_fit or add.
LATER = [
    "颱風來了，鐵路停駛 \u2f08\u2f2f智能",
    "It doesn\u2019t boot: cafe\u0301 in\u00adfor\u00admation ＧＰＵ",
    "green tea 收入1,250万元 6.1mmol/L",
]
TEXTS = [
    *CORPUS,
    # Other spellings of words in the corpus, and in that of save_models.py.
    "服務太差了，質量不好 \u2faf条 金融",
    "ｇｏｏｄ ser\u00advice noo\u200bdles ba\u0301d gpu won\u2019t",
    "",
]

USER_WORDS = ["雲吞麵館", "鐵路恢復", "人工智能", "过后铁路", "green tea", "WiFi"]
STOP_WORDS = ["WiFi", "doesn't", "the", "過後", "caf\u00e9"]
VOCABULARY = (
    "颱風 台风 鐵路 铁路 通車 人工智能 智能 caf\u00e9 cafe\u0301 cafe information in "
    "ｇｐｕ gpu won won't 250 1,250 6.1 mmol green tea soup"
).split()
DICTIONARY = "颱風 90\n過後 50\n鐵路 80\n恢復 70\n通車 40\n麵條 30\n智能 60\n收入 20\n"
PIECES = (
    "[PAD] [UNK] [CLS] [SEP] cafe in ##for ##mation won ' t boot green tea so ##up "
    "1 , 250 颱 風 台 风 鐵 路 人 工 智 能"
).split()
TRAINING = {"n_components": 4, "min_count": 1, "random_state": 0}
# The modules that a sample cannot be used without, by a word in its name.
EXTRAS = {
    "wordpiece": ["tokenizers"],
    "bert": ["torch", "transformers"],
    "sentence": ["sentence_transformers"],
    "elmo": ["h5py"],
}


def write_files():
    sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))
    from tiny_models import write_bert, write_elmo, write_sentence_model

    Path("elmo").mkdir()
    write_elmo(Path("elmo"))
    write_bert(Path())
    write_sentence_model(Path())
    Path("deleted_words.txt").write_text("\n".join(USER_WORDS), encoding="utf-8")
    Path("deleted_stop.txt").write_text("\n".join(STOP_WORDS), encoding="utf-8")
    for name in ("dictionary.txt", "deleted_dictionary.txt"):
        Path(name).write_text(DICTIONARY, encoding="utf-8")
    Path("deleted_vocab.txt").write_text("\n".join(PIECES), encoding="utf-8")
    vectors = np.random.RandomState(0).normal(size=(len(VOCABULARY), 4)).round(2)
    textrep.WordVectors(VOCABULARY, vectors).save("vectors.txt")


def tokenizers():
    for method in ("auto", "jieba"):
        for state in ("fitted", "used", "unused"):
            # One that has read its dictionary must work without the file.
            path = "dictionary.txt" if state == "unused" else "deleted_dictionary.txt"
            for words, settings in {
                "plain": {},
                "user_words": {"user_words": USER_WORDS},
                "dictionary": {"dictionary": path},
            }.items():
                tokenizer = textrep.Tokenizer(method, **settings)
                if state == "fitted":
                    tokenizer.fit()
                elif state == "used":
                    tokenizer(CORPUS[0])
                yield f"tokenizer_{method}_{words}_{state}", tokenizer
    yield "tokenizer_symbols", textrep.Tokenizer(keep_symbols=True, hmm=False).fit()


def without_fit():
    yield "unfitted_keywords", textrep.KeywordExtractor(idf="jieba")
    yield "unfitted_pretrained", textrep.PretrainedVectors("vectors.txt")
    in_memory = textrep.WordVectors.load("vectors.txt")
    yield "unfitted_pretrained_in_memory", textrep.PretrainedVectors(in_memory)
    yield "unfitted_vocabulary", textrep.BagOfWords(vocabulary=VOCABULARY)
    used = textrep.BagOfWords(vocabulary=VOCABULARY)
    used.transform(CORPUS)
    yield "unfitted_vocabulary_used", used
    yield "unfitted_hashed", textrep.HashedVectorizer(n_features=64)
    words = {"tokenizer": "sklearn", "lowercase": True}
    textrep.NGramLanguageModel(**words).fit(CORPUS).to_arpa("deleted_model.arpa")
    yield "arpa", textrep.NGramLanguageModel.from_arpa("deleted_model.arpa", **words)
    yield "unfitted_bert", textrep.BertEncoder("bert")
    yield "unfitted_elmo", elmo()


def elmo():
    return textrep.ElmoEncoder("elmo/options.json", "elmo/weights.hdf5")


def fitted():
    # So many terms are saved in a compact form.
    many = [" ".join(map(str, range(1100))), *CORPUS]
    yield "many_terms", textrep.SmoothedTfidf().fit(many)
    bag, keywords = textrep.BagOfWords, textrep.KeywordExtractor
    with_words = textrep.Tokenizer(user_words=USER_WORDS)
    estimators = {
        "default": bag(),
        "jieba": bag(tokenizer="jieba"),
        "user_words": bag(tokenizer=with_words),
        "strip_accents_unicode": bag(strip_accents="unicode"),
        "strip_accents_ascii": bag(strip_accents="ascii"),
        "token_pattern": bag(token_pattern=r"[\w']+"),
        "preprocessor": bag(preprocessor=str.lower),
        "callable_tokenizer": bag(tokenizer=str.split),
        "callable_analyzer": textrep.SmoothedTfidf(analyzer=str.split),
        "char": textrep.NGramVectorizer(analyzer="char"),
        "char_wb": textrep.NGramVectorizer(analyzer="char_wb", ngram_range=(2, 2)),
        "ngrams": textrep.NGramVectorizer(),
        "stop_words": bag(stop_words=STOP_WORDS),
        "stop_words_cased": bag(stop_words=STOP_WORDS, lowercase=False),
        "stop_words_english": bag(stop_words="english"),
        "wordpiece": wordpiece(),
        "keywords": keywords(),
        "keywords_phrases": keywords(ngram_range=(1, 2)),
        "keywords_cased": keywords(lowercase=False),
        "keywords_jieba": keywords(tokenizer="jieba"),
        "keywords_jieba_phrases": keywords(tokenizer="jieba", ngram_range=(1, 2)),
        "keywords_jieba_idf": keywords(idf="jieba"),
        "keywords_stop_words": keywords(stop_words=STOP_WORDS),
        "language_model": textrep.NGramLanguageModel(),
        "word2vec": textrep.Word2Vec(**TRAINING),
        "pretrained": textrep.PretrainedVectors("vectors.txt"),
        "pretrained_idf": textrep.PretrainedVectors("vectors.txt", pooling="idf"),
        "bert": textrep.BertEncoder("bert"),
        "elmo": elmo(),
        "pipeline": make_pipeline(textrep.Tokenizer(), textrep.SmoothedTfidf()),
        "pipeline_jieba": make_pipeline(
            textrep.Tokenizer("jieba", user_words=USER_WORDS), bag()
        ),
    }
    for name, estimator in estimators.items():
        yield name, estimator.fit(CORPUS)


def wordpiece():
    return textrep.SequenceIndexer(analyzer="wordpiece", vocabulary="deleted_vocab.txt")


def search_indexes():
    def index(vectorizer=None):
        return textrep.SearchIndex(vectorizer).fit(CORPUS)

    yield "search", index()
    yield "search_dense_word2vec", index(textrep.Word2Vec(**TRAINING))
    yield "search_dense_pretrained", index(textrep.PretrainedVectors("vectors.txt"))
    yield "search_pending", index().add(LATER[:1]).add(LATER[1:])
    weighted = textrep.PretrainedVectors("vectors.txt", pooling="idf")
    yield "search_pending_dense", index(weighted).add(LATER)


def in_scikit_learn():
    """Give scikit-learn's vectorizers holding our functions, and ours made of them."""

    def cutting_with(tokenizer, cls=CountVectorizer):
        return cls(tokenizer=tokenizer, token_pattern=None)

    words = textrep.BagOfWords(stop_words=STOP_WORDS, strip_accents="unicode")
    characters = textrep.NGramVectorizer(analyzer="char_wb", ngram_range=(2, 2))
    with_words = textrep.BagOfWords(tokenizer=textrep.Tokenizer(user_words=USER_WORDS))
    vectorizers = {
        "tokenizer": cutting_with(textrep.Tokenizer(), TfidfVectorizer),
        "tokenizer_jieba": cutting_with(textrep.Tokenizer("jieba")),
        "build_tokenizer": cutting_with(with_words.build_tokenizer()),
        "exported": textrep.to_sklearn(textrep.SmoothedTfidf()),
        "build_preprocessor": CountVectorizer(preprocessor=words.build_preprocessor()),
        "build_analyzer_word": CountVectorizer(analyzer=words.build_analyzer()),
        "build_analyzer_char_wb": CountVectorizer(analyzer=characters.build_analyzer()),
        "build_analyzer_wordpiece": CountVectorizer(
            analyzer=wordpiece().fit(CORPUS).build_analyzer()
        ),
    }
    for name, vectorizer in vectorizers.items():
        yield f"sklearn_{name}", vectorizer.fit(CORPUS)
    for name in ("tokenizer", "tokenizer_jieba"):
        yield f"from_sklearn_{name}", textrep.from_sklearn(vectorizers[name])


def between_batches():
    """Give vectorizers that will be given one more batch, after they are loaded."""

    def started(vectorizer):
        return vectorizer.partial_fit(CORPUS[:5]).partial_fit(CORPUS[5:])

    yield "partial_tfidf", started(textrep.SmoothedTfidf())
    yield "partial_bm25", started(textrep.BM25(min_df=2))
    yield "partial_position", started(textrep.OneHot(layout="position", max_length=6))
    yield "partial_sequence", started(textrep.SequenceIndexer())
    yield "partial_vocabulary", started(textrep.SmoothedTfidf(vocabulary=VOCABULARY))
    yield "partial_set_params", started(textrep.BagOfWords()).set_params(min_df=2)
    yield "partial_after_fit", textrep.BagOfWords().fit(CORPUS)


def with_models():
    yield "sentence", textrep.SentenceEncoder("sentence").fit()
    yield "unfitted_sentence", textrep.SentenceEncoder("sentence")
    yield "unfitted_bert_on_sentence", textrep.BertEncoder("sentence", "mean")
    with_tokenizer = elmo().set_params(tokenizer=textrep.Tokenizer())
    yield "unfitted_elmo_with_tokenizer", with_tokenizer


def with_tokenizers():
    """Give estimators whose Tokenizer, as a parameter, is saved with no model."""
    Tokenizer = textrep.Tokenizer
    from_file = Tokenizer(user_words="deleted_words.txt")
    yield "text_with_file", textrep.TextVectorizer(tokenizer=from_file).fit(CORPUS)
    yield "text_jieba", textrep.TextVectorizer(tokenizer="jieba").fit(CORPUS)
    words = {"玛丽·居里": None, "餅乾的顔色": None, "铁路": 1}
    settings = {
        "simplified": {"script": "simplified", "user_words": words},
        "jieba": {"method": "jieba", "script": "simplified", "user_words": words},
        "whole": {"keep_whole": ["url", "contraction"], "keep_symbols": True},
    }
    for name, setting in settings.items():
        yield f"unused_{name}", Tokenizer(**setting)
        yield f"used_{name}", Tokenizer(**setting).fit()
        hashed = textrep.HashedVectorizer(n_features=64, stop_words=["顔色", "apple"])
        yield (
            f"unfitted_hashed_{name}",
            hashed.set_params(tokenizer=Tokenizer(**setting)),
        )
    keywords = textrep.KeywordExtractor(idf="jieba", ngram_range=(1, 2))
    yield "unfitted_keywords_whole", keywords.set_params(tokenizer=Tokenizer(**setting))
    yield "unfitted_capitals", textrep.BagOfWords(vocabulary=["GPU", "gpu", "WiFi"])
    cased = textrep.WordVectors(["Apple", "GPU", "note"], [[1, 2], [3, 5], [8, 1]])
    yield "unfitted_pretrained_cased", textrep.PretrainedVectors(cased)
    yield "pretrained_cased", textrep.PretrainedVectors(cased).fit()
    yield "sequence", textrep.SequenceIndexer().fit(CORPUS)


def indexes_to_add_to():
    vectorizers = {
        "default": None,
        "bm25": textrep.BM25(),
        "pruned": textrep.BM25(min_df=2),
        "tfidf": textrep.SmoothedTfidf(),
        "stop_file": textrep.SmoothedTfidf(stop_words="deleted_stop.txt"),
        "hybrid": [None, textrep.SmoothedTfidf()],
        "hybrid_sentence": [None, textrep.SentenceEncoder("sentence")],
    }
    ids = [f"id{number}" for number in range(len(CORPUS))]
    for name, vectorizer in vectorizers.items():
        index = textrep.SearchIndex(vectorizer).fit(CORPUS, ids=ids)
        yield f"index_{name}", index.remove(ids[-1:])


def with_other_settings():
    index = textrep.SearchIndex
    synonyms = [["颱風", "風暴"], ["soup", "broth", "good service"]]
    yield "index_synonyms", index(synonyms=synonyms).fit(CORPUS)
    cutting = make_pipeline(textrep.Tokenizer(), textrep.BM25())
    yield "index_pipeline", index(cutting).fit(CORPUS)
    stems = textrep.Tokenizer(stem="english")
    yield "stems", textrep.SmoothedTfidf(tokenizer=stems).fit(CORPUS)
    yield "unfitted_stems", textrep.HashedVectorizer(n_features=64, tokenizer=stems)
    labels = [number % 3 or None for number in range(len(CORPUS))]
    yield "classifier", textrep.TextClassifier().fit(CORPUS, labels)
    yield "topics", textrep.TopicModel(2, textrep.LsaVectorizer(4)).fit(CORPUS)
    yield "unfitted_phrases", textrep.KeywordExtractor()
    yield "unfitted_long_words", textrep.BagOfWords(vocabulary=["过后铁路", "6.1mmol"])
    simplified = textrep.WordVectors(["铁路", "通车", "soup"], [[1, 2], [3, 5], [8, 1]])
    yield "unfitted_pretrained_simplified", textrep.PretrainedVectors(simplified)
    yield "pretrained_simplified", textrep.PretrainedVectors(simplified).fit()


def add_batch(index, batch):
    return index.add(batch, ids=["id0", *range(1, len(batch))])


def outputs(model, texts):
    """Give what a model makes of texts, as plain data, by the name of the method."""
    calls = {
        "__call__": lambda method: [method(text) for text in texts],
        "transform": lambda method: method(texts),
        "get_feature_names_out": lambda method: method(),
        "build_analyzer": lambda method: list(map(method(), texts)),
        "predict": lambda method: method(texts),
        "predict_proba": lambda method: method(texts),
        "extract": lambda method: method(texts),
        "search_many": lambda method: method(texts, k=3),
        "neighbors": lambda method: method(k=3),
        "score_samples": lambda method: method(texts),
        "encode_tokens": lambda method: [item.tokens for item in method(texts)],
    }
    return {
        name: plain(call(getattr(model, name)))
        for name, call in calls.items()
        if hasattr(model, name)
    }


def plain(value):
    """Turn a result into lists. A sparse row becomes its columns and their values."""
    if sparse.issparse(value):
        value = [(row.nonzero()[0], row[row != 0]) for row in value.toarray()]
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def describe(name, saved):
    needs = [module for word in name.split("_") for module in EXTRAS.get(word, [])]
    record = {"needs": needs, "outputs": outputs(pickle.loads(saved), TEXTS)}
    if name.startswith("partial_"):
        continued = pickle.loads(saved).partial_fit(LATER)
        record["outputs_after_batch"] = outputs(continued, TEXTS)
    # Format 2 could not add to an index whose file was gone.
    if name.startswith("index_") and name != "index_stop_file":
        index = add_batch(pickle.loads(saved), LATER)
        record["outputs_after_add"] = outputs(index, TEXTS) | {"ids_": index.ids_}
    return record


def write_records(path, pickles):
    """Write JSON with a line for each sample, in ASCII, which no editor normalizes."""

    def compact(value):
        return json.dumps(value, separators=(",", ":"))

    lines = [f'"{name}":{compact(describe(name, pickles[name]))}' for name in pickles]
    head = f'{{"texts":{compact(TEXTS)},\n"batch":{compact(LATER)},\n"samples":{{\n'
    Path(path).write_text(head + ",\n".join(lines) + "\n}}\n")


def save(folder):
    groups = (
        tokenizers,
        without_fit,
        fitted,
        search_indexes,
        in_scikit_learn,
        between_batches,
        with_models,
        with_tokenizers,
        indexes_to_add_to,
        with_other_settings,
    )
    models = pickle.loads((folder / "models.pickle").read_bytes())
    # A model also holds its files' absolute paths. These will lead nowhere.
    with tempfile.TemporaryDirectory(prefix="textrep-") as draft, chdir(draft):
        write_files()
        pickles = {
            name: pickle.dumps(sample, protocol=4)
            for group in groups
            for name, sample in group()
        }
        for path in Path().glob("deleted_*"):
            path.unlink()
        Path("samples.pickle").write_bytes(pickle.dumps(pickles, protocol=4))
        write_records("samples.json", pickles)
        write_records("models.json", {n: pickle.dumps(m) for n, m in models.items()})
        for path in filter(Path.is_file, Path().rglob("*")):
            (folder / path).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, folder / path)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    if (target / "samples.pickle").exists():
        sys.exit(f"{target} has its samples already, and released ones must stay.")
    save(target)
