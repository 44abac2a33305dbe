"""When a Pipeline's `memory` and a search's `n_jobs` make a grid search quicker."""

from functools import partial
from tempfile import TemporaryDirectory

import corpora
from harness import (
    duration,
    parse_arguments,
    print_environment,
    print_header,
    print_row,
    race,
    ratio,
)
from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sklearn_textrep import LsaVectorizer, TextVectorizer


def search(make, texts, labels, memory=None, n_jobs=None):
    model = make_pipeline(make(), LinearSVC(random_state=0), memory=memory)
    grid = {"linearsvc__C": [0.1, 0.3, 1]}
    GridSearchCV(model, grid, cv=3, n_jobs=n_jobs).fit(texts, labels)


def search_with_memory(*arguments):
    with TemporaryDirectory() as folder:
        search(*arguments, memory=folder)


def search_in_workers(*arguments):
    search(*arguments, n_jobs=2)
    # The next search then starts its own workers, as that of a script does.
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def main():
    arguments = parse_arguments(__doc__)
    print_environment("scikit-learn", "joblib")
    records = corpora.read_records(arguments.data, "zh_shopping")
    texts, labels = [r["text"] for r in records], [r["sentiment"] for r in records]
    print_header("Search", "Time", "Gain from `memory`", "Gain from `n_jobs=2`")
    for make, n_texts in [
        (TextVectorizer, 1000),
        (TextVectorizer, 10_000),
        (TextVectorizer, 60_000),
        (LsaVectorizer, 10_000),
    ]:
        case = f"`{make.__name__}`, {n_texts:,} texts"
        if not arguments.wants(case):
            continue
        make().fit(texts[:500])  # Loads the dictionary.
        runs = {
            run: partial(run, make, texts[:n_texts], labels[:n_texts])
            for run in (search, search_with_memory, search_in_workers)
        }
        plain, *others = race(runs, arguments.rounds).values()
        print_row(case, duration(plain), *(f"{ratio(plain, o):.2f}×" for o in others))


if __name__ == "__main__":
    main()
