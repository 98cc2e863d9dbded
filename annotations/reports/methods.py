"""A study's methods paragraph, ready for a paper."""

from django.template.defaultfilters import pluralize

from annotations.reports.reach import own_stop
from annotations.reports.tally import Tally
from annotations.stats.votes import distinct
from annotations.studies.models import Sampling, StudyState


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def why_this_interval(tally: Tally) -> str:
    if not tally.pooled.sequential:
        return "The study ran to its planned end, so the verdict comes from a 95% score interval clustered by pair."
    if own_stop(tally.study):
        reason = "The study stopped itself when the verdict was in"
    elif tally.study.state == StudyState.CLOSED:
        reason = "The study was closed before every planned vote was in"
    else:
        reason = "The study is not closed yet"
    return f"{reason}, so the verdict comes from a 95% confidence sequence, which stays valid however often it is read."


def methods_paragraph(tally: Tally) -> str:
    study, votes = tally.study, tally.pooled.votes
    version = f" (version {study.candidate.version})" if study.candidate.version else ""
    baselines = " and ".join(f"“{name}”" for name in tally.baselines.values())
    drawn = "a category-stratified random sample" if study.sampling == Sampling.STRATIFIED else "a random sample"
    products = f"{drawn} (seed {study.seed}) of the" if study.sample_size else "all"
    design = f"{count(study.votes_per_pair, 'vote')} a pair" if study.votes_per_pair else "every rater on every pair"
    excluded = tally.exclusions()
    sentences = [
        f"Titles from “{study.candidate}”{version} were compared with {baselines} on {products} "
        f"{count(study.batch.product_count, 'product')} in the batch.",
        f"Of {count(study.pair_count + study.unchanged_count, 'pair')}, {study.pair_count:,} differed; "
        "identical pairs were not shown.",
        f"{count(distinct(votes.rater), 'rater')} cast {count(len(votes), 'vote')} on "
        f"{count(distinct(votes.pair), 'pair')}, under a plan of {design}.",
        "Raters were not told which title was which, and sides were balanced at random."
        if study.blind
        else "Raters were told which title was which.",
        "Attention checks, gold pairs, practice pairs and repeats are left out of GSB.",
        f"{count(len(excluded), 'rater')} with {count(sum(each.votes for each in excluded), 'vote')} "
        f"{pluralize(len(excluded), 'was,were')} excluded."
        if excluded
        else "No rater was excluded.",
        "GSB is the share of Good votes less the share of Bad votes on pairs that differed; whole-sample GSB "
        "multiplies it by the share that differed.",
        why_this_interval(tally),
        "A product's variants form one cluster. The interval for raters in general is clustered by pair and by rater.",
        "Agreement is Krippendorff's alpha and Fleiss' kappa on the title chosen.",
    ]
    return " ".join(sentences)
