from typing import Any

from django import forms

from annotations.catalogue.models import Batch, TextKind
from annotations.generation.models import Generator, Method
from annotations.generation.runs import untrained_generator
from annotations.generation.training import DEFAULT_MINUTES
from rewriter.headlines.text import MOST_HEADLINES


class RunForm(forms.Form):
    generator = forms.ChoiceField()
    per_ad = forms.IntegerField(
        label="Headlines for each ad",
        required=False,
        initial=3,
        min_value=1,
        max_value=MOST_HEADLINES,
        help_text=f"Up to {MOST_HEADLINES}. Raters see the first. A short description may not give them all.",
    )

    def __init__(self, *args: Any, batch: Batch, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.batch = batch
        self.models = Generator.objects.filter(method=Method.MODEL, ready=True, kind=batch.catalogue.kind)
        untrained = {Method.RULES: "Rules: take the ad's own best phrases"}
        if batch.catalogue.kind == TextKind.TITLE:
            del self.fields["per_ad"]
            untrained = {
                Method.RULES: "Rules: reorder phrases by weight",
                Method.COMPLETE: "Complete short titles from the other columns",
            }
        groups = {
            "No training needed": untrained,
            "Trained models": {f"model:{model.pk}": model.name for model in self.models.order_by("-pk")},
            f"{batch.catalogue.kind.capitalize()}s already in a column of the file": {
                f"column:{name}": name for name in batch.attribute_names
            },
        }
        self.fields["generator"].choices = {name: group for name, group in groups.items() if group}  # type: ignore[attr-defined]

    def chosen(self) -> Generator:
        method, _, which = self.cleaned_data["generator"].partition(":")
        if method == Method.MODEL:
            return self.models.get(pk=which)
        return untrained_generator(batch=self.batch, method=method, column=which)


class BatchesField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, batch: Any) -> str:
        things = "ads" if batch.catalogue.kind == TextKind.HEADLINE else "products"
        return f"{batch.catalogue}: {batch} ({batch.product_count:,} {things})"


def minutes_field(*, required: bool = True) -> forms.FloatField:
    return forms.FloatField(
        required=required,
        initial=DEFAULT_MINUTES,
        label="Time budget in minutes",
        help_text="Five suit a few hundred titles. Give a large catalogue thirty or more.",
    )


class TrainForm(forms.Form):
    batches = BatchesField(
        Batch.objects.filter(ready=True).select_related("catalogue").order_by("-pk"),
        widget=forms.CheckboxSelectMultiple,
        label="Learn from",
        help_text="The model learns how your titles or headlines are put together. More of them give a better model.",
    )
    minutes = minutes_field()
    name = forms.CharField(max_length=200, required=False, label="Name (optional)")
