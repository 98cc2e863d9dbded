import re
from typing import Any

from django import forms

from annotations.generation.models import Method, Run
from annotations.studies.briefings import BRIEFINGS
from annotations.studies.models import PairKind, Score, Study

ADDRESS = re.compile(r"""[^\s,;<>"@]{1,150}@[^\s,;<>"@]+""")
ORIGINAL, RUNNERS_UP = "original", "runners-up"


class StudyForm(forms.ModelForm):
    name = forms.CharField(max_length=200, required=False, label="Name (optional)", help_text="Raters see it.")
    baselines = forms.MultipleChoiceField(label="Compare with", initial=[ORIGINAL], widget=forms.CheckboxSelectMultiple)
    everyone = forms.BooleanField(required=False, label="Every rater votes on every pair instead")
    check_percent = forms.FloatField(
        initial=5,
        min_value=0,
        max_value=50,
        label="Checks per 100 pairs",
        help_text="Attention checks, gold pairs and side-swapped repeats. They stay out of GSB.",
    )
    own_tags = forms.CharField(required=False, label="Your own reason tags")

    MAIN = ("baselines", "votes_per_pair", "everyone", "sample_size", "name")

    class Meta:
        model = Study
        fields = [
            "votes_per_pair", "sample_size", "sampling", "seed", "blind", "practice", "stop_on_verdict",
            "visible_length", "guidelines",
        ]  # fmt: skip
        labels = {
            "sample_size": "Products to sample",
            "sampling": "Draw the sample",
            "blind": "Blind: raters cannot tell which title is the rewrite",
            "practice": "Start each rater on a few practice pairs",
            "stop_on_verdict": "Close the study by itself once the verdict is in",
            "visible_length": "Characters that an ad shows",
            "guidelines": "Guidelines for raters",
        }
        help_texts = {
            "votes_per_pair": "Each pair goes to this many different raters.",
            "sample_size": "Leave it empty for all of them.",
            "seed": "The same seed gives the same sample and order. Empty picks one.",
        }

    def __init__(self, *args: Any, candidate: Run, **kwargs: Any) -> None:
        briefing = BRIEFINGS[candidate.batch.catalogue.kind]
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, "guidelines": briefing.guidelines, "visible_length": briefing.visible_length}
        self.fields["own_tags"].help_text = f"Separated by commas. Added to: {', '.join(briefing.reason_tags)}."
        others = candidate.batch.runs.listed().filter(ready=True).exclude(pk=candidate.pk)
        self.runs = {ORIGINAL: None} | {str(run.pk): run for run in others}
        choices = {
            key: f"{run} ({run.changed:,} changed)" if run else "The originals" for key, run in self.runs.items()
        }
        if candidate.generator.method == Method.MODEL:
            choices[RUNNERS_UP] = "Its own second choices, so that the votes can teach the next model"
        self.fields["baselines"].choices = choices  # type: ignore[attr-defined]
        self.order_fields(self.MAIN)

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("votes_per_pair", 0) is None and not self.cleaned_data.get("everyone"):
            self.add_error("votes_per_pair", "Give a number, or let every rater vote on every pair.")

    def design(self) -> dict[str, Any]:
        """The arguments of `create_study`."""
        data = dict(self.cleaned_data)
        data["runners_up"] = RUNNERS_UP in data["baselines"]
        data["baselines"] = [self.runs[key] for key in data["baselines"] if key != RUNNERS_UP]
        data["check_rate"] = data.pop("check_percent") / 100
        data["reason_tags"] = data.pop("own_tags").split(",")
        if data.pop("everyone"):
            data["votes_per_pair"] = None
        return data


class PlanForm(forms.Form):
    difference = forms.FloatField(initial=10, min_value=0.5, max_value=100, label="GSB points that you want to detect")
    votes_per_pair = forms.IntegerField(min_value=1, max_value=100, required=False)
    stop_on_verdict = forms.BooleanField(required=False)


class MarkForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in (PairKind.REAL, PairKind.GOLD, PairKind.PRACTICE)])
    expected = forms.TypedChoiceField(choices=Score.choices, coerce=int, required=False, empty_value=None)
    explanation = forms.CharField(max_length=1000, required=False)


class InviteForm(forms.Form):
    names = forms.CharField(
        label="Names or email addresses", help_text="One on each line.", widget=forms.Textarea(attrs={"rows": 3})
    )

    def clean_names(self) -> list[str]:
        """Of a line with addresses, only those count. "Doe, Jo" is one person, but "A, B, C" is three."""
        names: list[str] = []
        for line in self.cleaned_data["names"].splitlines():
            names += ADDRESS.findall(line) or re.split("[,;]" if line.count(",") > 1 else ";", line)
        return names


class ExclusionForm(forms.Form):
    excluded = forms.BooleanField(required=False)
    reason = forms.CharField(max_length=500, required=False)
