"""People, organisations and places from a pretrained token classifier. Needs the `tagger` extra."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from whomto.errors import InputError
from whomto.profiles.extract.spans import Tag

Tagger = Callable[[Sequence[str]], list[list[Tag]]]

DEFAULT_TAGGER = "dslim/distilbert-NER"
_BATCH_TOKENS = 1024


def load_tagger(choice: bool | str | Path | None) -> Tagger | None:
    """None takes the default model if the extra is installed, True insists on it, and a path names a model's folder."""
    installed = all(find_spec(package) for package in ("torch", "transformers"))
    if choice is False or (choice is None and not installed):
        return None
    if not installed:
        raise InputError("The tagger needs PyTorch and Transformers. Install them with: pip install 'whomto[tagger]'")
    return _Transformer(DEFAULT_TAGGER if choice is None or choice is True else str(choice))


class _Transformer:
    def __init__(self, name: str) -> None:
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.model = AutoModelForTokenClassification.from_pretrained(name, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"The tagger {name} cannot be loaded: {str(error).splitlines()[0]} "
                "Name a folder with a token classifier in safetensors form, or do without the tagger."
            ) from None

    def __call__(self, texts: Sequence[str]) -> list[list[Tag]]:
        """Texts of like length share a batch, so that little work goes to padding."""
        import torch

        tags: list[list[Tag]] = [[] for _ in texts]
        encoded = self.tokenizer(list(texts), truncation=True, max_length=512).encodings if texts else []
        waiting = sorted(range(len(texts)), key=lambda number: -len(encoded[number]))
        while waiting:
            width = len(encoded[waiting[0]])
            batch, waiting = waiting[: _BATCH_TOKENS // width], waiting[_BATCH_TOKENS // width :]
            ids = torch.tensor([encoded[number].ids + [0] * (width - len(encoded[number])) for number in batch])
            mask = torch.arange(width) < torch.tensor([[len(encoded[number])] for number in batch])
            with torch.inference_mode():
                best = self.model(input_ids=ids, attention_mask=mask.long()).logits.argmax(-1).tolist()
            for number, row in zip(batch, best, strict=True):
                labels = [self.model.config.id2label[label] for label in row]
                tags[number] = _joined(encoded[number].word_ids, encoded[number].offsets, labels)
        return tags


def _joined(words: list[int | None], offsets: list[tuple[int, int]], labels: list[str]) -> list[Tag]:
    """A word takes the label of its first piece, so that no name is cut inside a word."""
    tags: list[Tag] = []
    previous, inside = None, ""
    for word, (start, end), label in zip(words, offsets, labels, strict=False):
        if word is None:
            continue
        if inside and (word == previous or label == f"I-{inside}"):
            tags[-1] = (tags[-1][0], end, inside)
        elif word != previous and (inside := label[2:] if label[2:] in ("PER", "ORG", "LOC") else ""):
            tags.append((start, end, inside))
        previous = word
    return tags
