"""Telling other systems of rulings, withdrawals, evidence requests and alerts."""

from services.webhooks.announcing import announce_alerts
from services.webhooks.delivering import deliver, due
from services.webhooks.messages import TOPICS, Topic
from services.webhooks.receivers import Receiver, add, listed, remove

__all__ = ["TOPICS", "Receiver", "Topic", "add", "announce_alerts", "deliver", "due", "listed", "remove"]
