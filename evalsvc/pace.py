"""Words for the time that a job has left, for the command and the page alike."""


def time_left(seconds: int) -> str:
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"about {minutes} min left" if seconds >= 60 else "under a minute left"
    return f"about {minutes // 60} h {minutes % 60} min left"
