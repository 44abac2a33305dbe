"""Draw the README's picture. Needs the demo extra and a font for Chinese."""

from pathlib import Path

from sklearn_textrep import TopicModel
from sklearn_textrep.datasets import load_reviews

reviews = load_reviews()[0][:3000]
picture = TopicModel().fit(reviews).plot(reviews)
picture.figure.savefig(Path(__file__).parents[1] / "docs" / "topics.png", dpi=90)
