from dataclasses import replace

import pytest

from rewriter import RewriterError, load
from rewriter.headlines.evaluation import evaluate_headlines, rouge1, scores
from tests.rewriter.headlines.ads import ad, shop_ads


def test_rouge_counts_each_shared_word_once():
    assert rouge1("Auto Auto Insurance", "Cheap auto-insurance (vans)") == pytest.approx(4 / 7)
    assert rouge1("", "Tents") == 0


def test_the_shares_count_long_and_invented_headlines():
    ads = [ad("Dry steel family tents for all seasons.", "Dry Steel Family Tents")] * 4
    result = scores(["Dry Steel Family Tents", "Free Tents", "Dry Steel Family Tents for All Seasons", ""], ads)
    assert (result["within_limit"], result["unsupported"], result["without_headline"]) == (75, 25, 1)
    assert scores(["dry steel family tents"], ads[:1])["bleu"] == 100
    assert result["bleu_signature"].startswith("nrefs:1|case:lc|")


def test_an_ad_never_gets_its_own_headline_back_as_the_answer():
    result = evaluate_headlines(load("rules", kind="headline"), [ad("", "Dry Tents")])
    assert (result["rouge1"], result["without_headline"], result["perplexity"]) == (0, 1, None)


def test_ads_seen_in_training_are_removed_however_they_are_punctuated(folders):
    model, seen = load(folders / "flan-t5"), shop_ads()[0]
    again = replace(seen, title="Another Headline", description=f"- {seen.description.upper()}!")
    result = evaluate_headlines(model, [seen, again, ad("Steel lamps.", "Lamps"), ad("No headline yet.")])
    assert (result["ads"], result["removed_as_seen_in_training"]) == (1, 2)
    assert result["perplexity"] > 1
    with pytest.raises(RewriterError, match="trained on every one"):
        evaluate_headlines(model, [seen])
