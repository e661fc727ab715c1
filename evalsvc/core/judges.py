"""The judges that a job or track may name. Users choose among the operator's, and never give an address or a key."""

from dataclasses import dataclass

from evalsvc.core.work.presence import recent_workers, this_worker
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
    """The workers have the last word, since a web process need not be given the judges' settings.

    One that has just stopped still counts, so that nothing is refused during a restart.
    """
    others = [] if this_worker.private else recent_workers().filter(private=False).order_by("seen_at")
    return {
        name: JudgeOnOffer(name, judge["kind"], judge["model"], judge["identity"])
        for worker in (this_worker.record, *others)
        for name, judge in worker.judges.items()
    }


def is_llm(judge: str) -> bool:
    """One that is not on offer just now gets the benefit of the doubt."""
    offered = judges_on_offer().get(judge)
    return offered is None or offered.kind != "embedded"
