"""The requests and answers of the API, as the OpenAPI description shows them."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sociolect.model.explain import Accuracy, Measure, Ngram, Span


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = Field(None, description="A name from /models. Needed where several are served.")
    target: str | None = Field(None, description="By default the model's first.")


class One(Request):
    text: str | None = None
    posts: list[str] | None = Field(None, min_length=1, description="One author's posts, in place of text.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.text is None) == (self.posts is None):
            raise ValueError("give either text or posts")
        return self


class Many(Request):
    texts: list[str]
    authors: list[str] | None = Field(
        None, description="One for each text. There is then a result for each author, in order of appearance."
    )


class Predicting(BaseModel):
    only: list[str] = Field([], description="The labels that can occur.")
    open_set: bool = Field(False, description="Give no label where none seems to fit.")
    always_label: bool = Field(False, description="Give a label even with no evidence.")


class Explaining(BaseModel):
    label: str | None = Field(None, description="By default the model's answer.")
    against: str | None = Field(None, description="By default all labels.")


class PredictOne(One, Predicting):
    pass


class PredictMany(Many, Predicting):
    pass


class ExplainOne(One, Explaining):
    pass


class ExplainMany(Many, Explaining):
    pass


class Answer(BaseModel):
    prediction: Any = Field(description="A label, a list of them, or null where there is no usable evidence.")
    probability: float | None
    note: str | None = Field(description="Why there is no label.")
    probabilities: dict[str, float] = Field(description="Of every label, the likeliest first.")


class Prediction(Answer):
    target: str
    author: str | None = None
    targets: dict[str, Answer] | None = Field(None, description="Every target, if the model has several.")


class Evidence(Answer):
    """score = bias + the weights of spans and measures + unassigned. Places count Unicode code points."""

    target: str
    author: str | None = None
    label: str = Field(description="What the evidence, and probability, are for.")
    against: str | None
    score: float
    bias: float
    spans: list[Span]
    ngrams: list[Ngram]
    measures: list[Measure]
    method: str = Field(description="sum, or occlusion where some of the model is not linear.")
    unassigned: float
    amount: int
    amount_unit: str
    held_out: Accuracy | None
    masked: bool
    finding: str
    warnings: list[str]


class Predictions(BaseModel):
    results: list[Prediction]


class Explanations(BaseModel):
    results: list[Evidence]


class ModelInfo(BaseModel):
    name: str
    recipe: str
    unit: str
    labels: dict[str, list[str]] = Field(description="By target.")
    held_out: dict[str, dict[str, Any]] = Field(description="By target: accuracy, baseline and split.")


class Health(BaseModel):
    status: str


class Problem(BaseModel):
    detail: str
