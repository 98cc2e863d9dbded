from django import forms

from annotations.generation.forms import minutes_field


class RetrainingForm(forms.Form):
    minutes = minutes_field(required=False)
    name = forms.CharField(max_length=200, required=False, label="Name of the new generator (optional)")
