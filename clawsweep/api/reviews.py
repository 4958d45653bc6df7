"""Reviewing a change or features, and merging the shards of a review."""

from clawsweep.repo.change import ChangeChoice
from clawsweep.review.pipeline import review
from clawsweep.review.plan import Plan, make_plan
from clawsweep.review.request import FeatureChoice, ReviewRequest, ReviewResult
from clawsweep.review.shards import merge_shards as merge

__all__ = ["ChangeChoice", "FeatureChoice", "Plan", "ReviewRequest", "ReviewResult", "make_plan", "merge", "review"]
