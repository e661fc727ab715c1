"""The reviewer of the demo's reviews, who is nobody. The pages say so wherever a figure rests on them."""

MADE_UP_REVIEWER = "a made-up reviewer"
