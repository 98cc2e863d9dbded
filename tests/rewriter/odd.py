"""Titles that no generator may trip over."""

from hypothesis import strategies as st

from rewriter.cleaning import clean_title

TOKENS = (
    "Hot Sale New 2019 Free Shipping Norvik Men's Red Steel 750 ml 1,000 Wi-Fi M/L Water Bottle Case Lamp for with not "
    "iPhone 13 Pro plus Portable Lightweight Waterproof "
    ", | - – & x ( ) (Blue, Large) [ Black, Lid| Hat- a,b \" 'Joy' ü 杯 \u0301 ★ < > • ~ !"
)
titles = st.lists(st.sampled_from(TOKENS.split()), max_size=22).map(" ".join) | st.text(max_size=40).map(clean_title)

UNORDERABLE = {
    "": "No words",
    ", | -": "No words",
    "- - - - - - - -": "No words",
    "Lamp - - - - - - -": "Only one word",
    "Marcy": "Only one word",
    "Marcy ,": "Only one word",
    "不锈钢保温杯 大容量男女便携水杯": "Written in a script without spaces between words",
    "Hot Sale " + "lamp " * 60 + "end": "Too long to reorder: over 48 words or 400 characters",
    "Hot Sale " + "x" * 500: "Too long to reorder: over 48 words or 400 characters",
}
KEPT = UNORDERABLE | {
    "Hot Sale Steel Bottle for": "Breaks off in the middle of a phrase",
    "Hot Sale Steel Bottle (Red": "Breaks off in the middle of a phrase",
}
