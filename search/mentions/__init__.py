"""Counts how often words were said over time, beside the hours that were searched."""

from search.mentions.charts import ChartTooLarge, chart, chart_csv

__all__ = ["ChartTooLarge", "chart", "chart_csv"]
