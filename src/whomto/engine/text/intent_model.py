"""Two small classifiers on the text model's vectors, learned from the examples: of intents, and of subject words."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np

from whomto.engine.kernels.arrays import Array
from whomto.engine.text.intent_examples import EXAMPLES, SUBJECTS
from whomto.engine.text.words import words
from whomto.libraries import library

Embed = Callable[[Sequence[str]], Array]

INTENTS = np.array([intent.value for intent in EXAMPLES], np.int16)
"""The intent of each column of `IntentModel.chances`. The last is 0."""

_FILLINGS = 3  # Each example is seen with so many subjects, so that the subject does not decide.
_FITTED: dict[str, tuple[Any, Any, Any]] = {}


def _subjects() -> list[str]:
    return [" ".join(subject.split()) for subject in SUBJECTS.split(",")]


@cache
def wording_words() -> frozenset[str]:
    """Return the words of the examples, which say nothing of a subject."""
    return frozenset(words(" ".join(EXAMPLES.values()))) - {*words(SUBJECTS)}


class IntentModel:
    """It is fitted when it is first needed, once for each text model. Without one, it goes by words alone."""

    def __init__(self, text_model: str, embed: Embed) -> None:
        self._name, self._embed = text_model, embed

    def chances(self, texts: Sequence[str]) -> Array:
        """Return a row for each text, with the chance of each of `INTENTS`."""
        if not texts:
            return np.zeros((0, len(INTENTS)))
        ngrams, of_texts, _ = self._fitted()
        return of_texts.predict_proba(self._features(ngrams, texts))

    def names_a_subject(self, single_words: Sequence[str]) -> Array:
        """Return the chance for each word that it names a subject, as "solar" does and "ambitious" does not."""
        if not (single_words and self._name):
            return np.ones(len(single_words))
        return self._fitted()[2].predict_proba(self._embed(single_words))[:, 1]

    def _features(self, ngrams: Any, texts: Sequence[str]) -> Any:
        sparse = library("scipy.sparse")
        # A text of mostly unknown words is not decided by the one or two that are known.
        known = np.array([np.mean([word in ngrams.vocabulary_ for word in words(text)] or [False]) for text in texts])
        by_words = sparse.diags_array(1.5 * known) @ ngrams.transform(texts)
        return sparse.hstack([sparse.csr_array(self._embed(texts).astype(np.float32)), by_words], "csr")

    def _fitted(self) -> tuple[Any, Any, Any]:
        examples = [
            (" ".join(example.split()), label)
            for label, some in enumerate(EXAMPLES.values())
            for example in some.split("|")
        ]
        subjects = cycle(_subjects())
        texts = [example.format(next(subjects), next(subjects)) for example, _ in examples for _ in range(_FILLINGS)]
        single = [*sorted(wording_words()), *sorted({*words(SUBJECTS)})]
        if self._name in _FITTED:
            self._embed([*texts, *single])  # Tells whoever keeps the vectors that these are still in use.
            return _FITTED[self._name]
        text, linear_model = library("sklearn.feature_extraction.text"), library("sklearn.linear_model")
        ngrams = text.TfidfVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2))
        ngrams.fit([example for example, _ in examples])
        labels = np.repeat([label for _, label in examples], _FILLINGS)
        of_texts = linear_model.LogisticRegression(C=15, max_iter=300).fit(self._features(ngrams, texts), labels)
        of_words = linear_model.LogisticRegression(C=5, class_weight="balanced")
        if self._name:
            of_words.fit(self._embed(single).astype(np.float32), np.arange(len(single)) >= len(wording_words()))
        return _FITTED.setdefault(self._name, (ngrams, of_texts, of_words))
