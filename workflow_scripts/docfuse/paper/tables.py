"""The tables of the paper, as data: rows are aliases of systems, columns a test set and a metric."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, field_validator

from docfuse.records import Record

CORPUS_ROWS = {"corpus_parallel": "parallel", "corpus_mono": "mono"}
"""Table 10's rows describe a corpus instead of a system."""


class Row(Record):
    """A system as one table shows it. A key that is left out comes from the system's record."""

    system: str
    name: str | None = None
    """Its name in scores.tsv; the paper gives some systems several."""
    label: str | None = None
    parallel: str | None = None
    mono: str | None = None


class Column(Record):
    testset: str
    metric: str
    against: str | None = None
    """Test each system against itself on this test set, which has the same items, instead of against its baseline."""


class TableRecord(Record):
    title: str
    rows: list[Row] = Field(min_length=1)
    """A bare name stands for `{system: name}`."""
    columns: list[Column] = Field(min_length=1)
    """`test:bleu` stands for `{testset: test, metric: bleu}`."""
    first_task_only: bool = False
    """The paper runs its analyses on News alone."""

    @field_validator("rows", mode="before")
    @classmethod
    def _expand_rows(cls, rows: Any) -> Any:
        return [{"system": row} if isinstance(row, str) else row for row in rows] if isinstance(rows, list) else rows

    @field_validator("columns", mode="before")
    @classmethod
    def _expand_columns(cls, columns: Any) -> Any:
        def expand(text: str) -> dict[str, str]:
            return dict(zip(("testset", "metric"), text.split(":", 1), strict=False))

        return [expand(c) if isinstance(c, str) else c for c in columns] if isinstance(columns, list) else columns


def _table(
    title: str, rows: Sequence[str | Row], columns: Sequence[str | Column], first_task_only: bool = False
) -> TableRecord:
    return TableRecord.model_validate(
        {"title": title, "rows": list(rows), "columns": list(columns), "first_task_only": first_task_only}
    )


_SCALES = ["lm_static", "lm_on_the_fly", "lm_learned"]
_SENTENCE_LEVEL = [
    *("baseline", "no_lm", "lm_pmi", "lm_merging_module", *_SCALES, "lm_rerank_pronouns"),
    *("bt", *(f"bt+{name}" for name in _SCALES)),
]
_DOCUMENT_LEVEL = [Row(system=f"doc_{n}", name=n) for n in ("baseline", *_SCALES, "lm_rerank_pronouns", "bt")]
_WITH_LLM = ["baseline_llama_vocab", "small_lm_static", "small_lm_on_the_fly", "llama_static", "llama_on_the_fly"]
_TARGETED = ["pronouns:pronoun_f1", "professions:gender_acc"]
_ANALYSIS = ["valid:bleu", "valid:comet", *_TARGETED]

TABLES = {
    "table1": _table(
        "General translation quality",
        [*_SENTENCE_LEVEL, *_DOCUMENT_LEVEL],
        ["test:bleu", "test:chrf", "test:comet"],
    ),
    "table2": _table(
        "Document-targeted scores of generated translations",
        [*_SENTENCE_LEVEL, *_DOCUMENT_LEVEL],
        [*_TARGETED, "test:formality_f1"],
    ),
    "table3": _table(
        "Contrastive pronoun accuracy", [*_SENTENCE_LEVEL, _DOCUMENT_LEVEL[0]], ["pronouns:contrastive_acc"]
    ),
    "table4": _table(
        "Time to prepare the scales and to translate the validation set",
        [*_SCALES],
        ["valid:preparation_minutes", "valid:search_minutes"],
        first_task_only=True,
    ),
    "table5": _table(
        "A small and a large LM alone, with the large one's tokenizer",
        ["small_lm_alone", "llama_alone"],
        ["test:perplexity", "ecommerce_test:perplexity", "pronouns:contrastive_acc", "professions:contrastive_acc"],
        first_task_only=True,
    ),
    "table6": _table(
        "Fusion with a small and a large LM: general translation quality",
        [*_WITH_LLM],
        ["test:bleu", "test:comet", "ecommerce_test:bleu", "ecommerce_test:comet"],
        first_task_only=True,
    ),
    "table7": _table(
        "Learning restricted fusion scales",
        [
            "baseline",
            Row(system="lm_static_restricted", label="one scale, grid search"),
            "lm_learned_agnostic_valid",
            "lm_learned_agnostic_synthetic",
            "lm_learned_subword_valid",
            Row(
                system="lm_learned",
                name="lm_learned_subword_synthetic",
                label="per subword, learned on synthetic",
            ),
        ],
        ["-:lambda", *_ANALYSIS],
        first_task_only=True,
    ),
    "table8": _table(
        "Fusion with a small and a large LM: document-targeted scores",
        [*_WITH_LLM],
        [*_TARGETED, "subtitles_test:formality_f1"],
        first_task_only=True,
    ),
    "table9": _table(
        "Perplexity of sentence-level LMs trained on equal amounts of text",
        ["sentence_lm_on_parallel", "sentence_lm_on_mono"],
        ["test:perplexity", "pronouns:perplexity", "professions:perplexity"],
    ),
    "table10": _table(
        "Training data",
        [Row(system=name, label=corpus, parallel="-", mono="-") for name, corpus in CORPUS_ROWS.items()],
        ["train:documents", "train:sentences", "train:words"],
    ),
    "table11": _table(
        "What is subtracted from the document LM",
        [
            *("baseline", "no_lm", "lm_shallow_fusion", "lm_pmi"),
            Row(system="lm_static", name="lm_static_ilm_separate", label="LM minus ILM: separate"),
            *("lm_static_ilm_h0", "lm_static_ilm_mini_self_attention"),
        ],
        _ANALYSIS,
        first_task_only=True,
    ),
    "table12": _table(
        "Restricting the fusion scales",
        [
            *("baseline", "no_lm"),
            Row(system="lm_static", name="lm_static_unrestricted", label="static, unrestricted"),
            *("lm_static_restricted", "lm_on_the_fly_unrestricted"),
            Row(system="lm_on_the_fly", name="lm_on_the_fly_restricted", label="on-the-fly, restricted"),
            "lm_learned_unrestricted",
            Row(system="lm_learned", name="lm_learned_restricted", label="learned, restricted"),
        ],
        _ANALYSIS,
        first_task_only=True,
    ),
    "table13": _table(
        "Variants of back-translation",
        [
            "baseline",
            Row(system="bt_sentences", name="bt"),
            "bt_no_pseudo_documents",
            Row(system="bt", parallel="pseudo-doc", label="back-translated documents, pseudo-documents"),
        ],
        _ANALYSIS,
        first_task_only=True,
    ),
}
FIGURE = "figure1"
FIGURE_SYSTEM = "lm_learned"

BEFORE_AFTER = "before_after"
_RIVALS = ["noisy_channel", "doc_repair", "cache_lm"]
_COMPARED = ["baseline", "lm_static", "lm_on_the_fly", "bt", *_RIVALS]


def further_tables(ablated: str) -> dict[str, TableRecord]:
    """The tables that the paper lacks, which are built only when asked for. `ablated` is the test set to ablate."""
    conditions = [
        Column(
            testset=f"{ablated}+{condition}", metric=metric, against=None if condition == "true" else f"{ablated}+true"
        )
        for metric in ("bleu", "pronoun_f1")
        for condition in ("true", "shuffled", "fixed", "none")
    ]
    aware: list[str | Row] = [*_SENTENCE_LEVEL[2:], *_DOCUMENT_LEVEL, *_RIVALS]
    searches = ("one_sentence", "last_sentence", "own_output", "full_segment", "reference")
    return {
        BEFORE_AFTER: _table(
            "The translation model before and after fusion",
            ["baseline", "lm_on_the_fly", "lm_static"],
            ["test:bleu", "test:chrf", "test:comet", "test:pronoun_f1", "test:formality_f1"],
        ),
        "rivals": _table(
            "Other ways to use monolingual documents",
            _COMPARED,
            [
                *(f"test:{name}" for name in ("bleu", "chrf", "comet", "pronoun_f1", "formality_f1", "rc")),
                "pronouns:pronoun_f1",
                "-:building_minutes",
                "test:search_minutes",
            ],
        ),
        "discourse": _table(
            "Discourse metrics",
            [*_COMPARED, _DOCUMENT_LEVEL[0]],
            [
                f"test:{name}"
                for name in ("apt", "auto_prf", "act", "rc", "lc", "consistency", "document_bleu", "comet_context")
            ],
        ),
        "context_ablation": _table(
            "True, shuffled, fixed and no context",
            ["baseline", *aware],
            [*conditions, f"{ablated}+true:context_gain"],
            first_task_only=True,
        ),
        "strategies": _table(
            "How much context, and whose",
            [
                "lm_on_the_fly",
                *(f"lm_{name}" for name in searches if name != "own_output"),
                _DOCUMENT_LEVEL[0],
                *(f"doc_{name}" for name in searches if name != "last_sentence"),
            ],
            ["test:bleu", "test:pronoun_f1", "test:formality_f1", "pronouns:pronoun_f1", "test:search_minutes"],
            first_task_only=True,
        ),
    }
