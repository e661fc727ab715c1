"""The reviewer of the demo's reviews, who is nobody. A warning says so wherever a figure rests on them."""

MADE_UP_REVIEWER = "a made-up reviewer"
