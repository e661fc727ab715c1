"""The judges that a job or track may name. Users choose among the operator's, and never give an address or a key."""

from dataclasses import dataclass

from evalsvc.core.work.presence import live_workers, this_worker
from evalsvc.scoring.config import DEFAULT


@dataclass(frozen=True)
class JudgeOnOffer:
    name: str
    kind: str
    model: str
    identity: str

    @property
    def default(self) -> bool:
        return self.name == DEFAULT


def judges_on_offer() -> dict[str, JudgeOnOffer]:
    """The workers have the last word, since a web process need not be given the judges' settings."""
    others = [] if this_worker.private else live_workers().order_by("seen_at")
    return {
        name: JudgeOnOffer(name, judge["kind"], judge["model"], judge["identity"])
        for worker in (this_worker.record, *others)
        for name, judge in worker.judges.items()
    }
