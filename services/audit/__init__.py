"""Showing what happened to an item, and that the record of it is whole."""

from services.audit.report import as_html, report, versions
from services.audit.verifying import Verified, verify

__all__ = ["Verified", "as_html", "report", "verify", "versions"]
