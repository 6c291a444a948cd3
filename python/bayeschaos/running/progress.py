"""What a study is for, how far it has got, and why it stopped."""

from dataclasses import dataclass

from bayeschaos.goals import Exceedance, Goal, Maximum, Minimum, resolved

_AIMS = {
    "surrogate": "to predict {} well everywhere",
    "information": "to learn most about {}",
    "mean": "the mean of {}",
    "variance": "the variance of {}",
    "sobol": "the Sobol' indices of {}",
    "minimum": "the minimum of {}",
    "maximum": "the maximum of {}",
    "pareto": "the Pareto front of {}",
    "calibration": "to predict {} well where a calibration needs it",
}
_REASONS = {
    "width": "the interval is narrow enough",
    "budget": "the budget is spent",
    "exhausted": "no new point is left to run",
    "interrupted": "it was interrupted",
    "killed": "its process was killed",
    "error": "of an error",
}


@dataclass(frozen=True)
class Progress:
    goal: str
    """Its name."""
    aim: str
    """The same in words."""
    budget: int
    width_asked: float | None
    width: float | None = None
    """Of the goal's 95% interval, when it was last computed."""
    reason: str | None = None
    """Why it stopped; None while it runs."""
    error: str | None = None
    relative: bool = False
    """Whether both widths are shares of the estimate."""

    @classmethod
    def at_start(cls, goal: Goal, subject: str, budget: int, width: float | None) -> "Progress":
        found = resolved(goal)
        if isinstance(found, Exceedance):
            aim = f"the probability that {subject} is above {found.threshold:g}"
            return cls("exceedance", aim, budget, width)
        if isinstance(found, tuple):
            return cls("failure", "the probability of breaking the limits", budget, width)
        name = goal if isinstance(goal, str) else "calibration"
        if isinstance(found, Minimum):
            name, over = "maximum" if isinstance(found, Maximum) else "minimum", found.average_over
            if found.limits:
                subject = "the outputs that have no limit, within the limits on the others"
            if over:
                subject += f", averaged over {over if isinstance(over, str) else ', '.join(over)}"
        return cls(name, _AIMS[name].format(subject), budget, width)

    def describe(self, ended: int) -> str:
        """In sentences, given how many runs have ended."""
        kind = "relative width" if self.relative else "width"
        wanted = f", to a 95% interval of {kind} {self.width_asked:g}" if self.width_asked else ""
        lines = [f"The study's goal {'was' if self.reason else 'is'} {self.aim}{wanted}."]
        runs = f"{ended} of at most {self.budget} runs"
        if self.reason:
            error = f": {self.error}" if self.error else "."
            lines.append(f"It stopped after {runs}, because {_REASONS[self.reason]}{error}")
        else:
            lines.append(f"It is running, and has ended {runs}.")
        if self.width is not None and not self.error:
            lines[-1] += f" The interval's {kind} is {self.width:.3g}."
        return "\n".join(lines)
