"""Files and submissions in, pending items out.

file -> records (json_files, tables, workbooks) -> fields (shapes, traces) -> submission -> item (storing)
"""

from services.intake.columns import FIELDS, Mapping
from services.intake.readers import Refusal, Survey, read, survey
from services.intake.refusals import Refusals
from services.intake.storing import store
from services.intake.submission import Submission, parse

__all__ = ["FIELDS", "Mapping", "Refusal", "Refusals", "Submission", "Survey", "parse", "read", "store", "survey"]
