"""Proofdesk writes a draft itself, by one of five strategies."""

from services.drafting.snapshot import Snapshot, Step
from services.drafting.writer import Attempt, Reflection
from services.drafting.writing import Brief, write

__all__ = ["Attempt", "Brief", "Reflection", "Snapshot", "Step", "write"]
