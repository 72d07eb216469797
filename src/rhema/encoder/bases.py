"""The pretrained encoders that adapters are trained on."""

from dataclasses import dataclass, replace
from pathlib import Path

#: The most tokens that either base model reads at once.
MAX_SEQUENCE_LENGTH = 512
HIDDEN_SIZE = 768
ATTENTION_HEAD_COUNT = 12
LAYER_COUNT = 12


@dataclass(frozen=True)
class BaseModel:
    name: str
    revision: str
    #: What the checkpoint's tensor names start with.
    prefix: str
    #: The tokens that open a sequence, close it, hide a word and stand for an unknown one.
    special: tuple[str, str, str, str]
    #: DeBERTa's attention reads relative positions; RoBERTa adds absolute ones to its input.
    relative: bool
    epsilon: float

    def summarises(self, layer: int) -> bool:
        """Say whether a layer changes the first token only.

        mDeBERTa's last layer was tuned for that token's verdict. For the others its attention scores run
        into the thousands, where any rounding changes the result by half. They keep their states from
        the layer below.
        """
        return self.relative and layer == LAYER_COUNT - 1

    def file(self, name: str) -> Path:
        """Return the path of one of the model's files, which is downloaded if missing or damaged."""
        from rhema.encoder.download import fetch_hub_file

        return fetch_hub_file(self.name, self.revision, name, _CHECKSUMS.get((self.name, name)))


ROBERTA = BaseModel(
    name="FacebookAI/roberta-base",
    revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    prefix="roberta",
    special=("<s>", "</s>", "<mask>", "<unk>"),
    relative=False,
    epsilon=1e-5,
)
MDEBERTA = BaseModel(
    name="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision="b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    prefix="deberta",
    special=("[CLS]", "[SEP]", "[MASK]", "[UNK]"),
    relative=True,
    epsilon=1e-7,
)
DEBERTA = replace(
    MDEBERTA,
    name="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
)
BASE_MODELS = {base.name: base for base in (ROBERTA, DEBERTA, MDEBERTA)}

#: The XXH3 of the files at the revisions above.
_CHECKSUMS = {
    (ROBERTA.name, "model.safetensors"): "22793f79a0f4d28c",
    (ROBERTA.name, "tokenizer.json"): "4ec5544af3854eb6",
    (MDEBERTA.name, "model.safetensors"): "6919bbd692ca2e50",
    (MDEBERTA.name, "tokenizer.json"): "880a6d74b74aa521",
    (DEBERTA.name, "model.safetensors"): "7ee914e331942ea9",
    (DEBERTA.name, "tokenizer.json"): "87bdec9fd1f34729",
}
