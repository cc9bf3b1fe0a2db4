"""Why a document is in its cluster, and why two documents are alike."""

from kgcluster.workflow.explaining.document import brief_reasons, explain
from kgcluster.workflow.explaining.pair import explain_pair
from kgcluster.workflow.explaining.records import Explanation, PairExplanation, Reason

__all__ = ["Explanation", "PairExplanation", "Reason", "brief_reasons", "explain", "explain_pair"]
