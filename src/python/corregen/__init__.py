"""Clusters samples seen in several views whose pairing is partly wrong, and repairs the pairs.

model = corregen.CorreGen(n_clusters=10).fit([images, captions])
report = corregen.audit([images, captions])
"""

from corregen._abi import library as _library
from corregen._annotate import annotate
from corregen._assignment import Assignment
from corregen._audit import Auditor, audit
from corregen._errors import CorreGenWarning
from corregen._estimator import CorreGen
from corregen._match import MatchReport, match
from corregen._plots import plot_clusters, plot_matches
from corregen._read import read
from corregen._report import Report
from corregen._views import View

__version__: str = _library.corregen_version().decode()
__all__ = [
    "Assignment",
    "Auditor",
    "CorreGen",
    "CorreGenWarning",
    "MatchReport",
    "Report",
    "View",
    "annotate",
    "audit",
    "match",
    "plot_clusters",
    "plot_matches",
    "read",
]
