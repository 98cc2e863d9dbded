"""The report's number formats and charts, as filters."""

from django import template

from annotations.reports import charts, wording

register = template.Library()

for function in (
    wording.percent,
    wording.signed,
    wording.span,
    wording.coefficient,
    wording.verdict_in_words,
    wording.agreement_in_words,
    charts.stacked_bar,
    charts.whisker,
    charts.sequence_chart,
):
    register.filter(function)
