"""The colours of every chart, readable on both themes."""

COLOURS = ("#1f8f9b", "#dd9a3c", "#7486dc", "#d0584f", "#5aa469", "#a874b8")
GREY = "#8a979d"
GUIDE = {"dash": "dot", "color": GREY, "width": 1}  # a threshold, a budget or the day of a change
