"""PAE under the squared and logistic losses, which are exp-concave once the data is bounded."""

from harness import Learner
from harness_learners.meta.intervals import CITATION
from harness_learners.meta.pae import Pae

LEARNER = Learner.from_class(
    Pae,
    name="pae",
    game="convex",
    defaults={"base": "ons"},
    cost="O(log t) rounds of the base",
    citation=CITATION,
)
