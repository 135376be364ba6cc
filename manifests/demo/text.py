"""The words of the demo's books and of their readers."""

import random

SUBJECTS = (
    "the careful gardener", "a prudent master", "the elder sort", "he that would prosper", "the traveller",
    "every good keeper", "the learner", "whoever tries it", "the country people", "an honest workman",
)  # fmt: skip
CLAUSES = (
    "will observe the season before he begins", "ought to keep a true account of the weather",
    "finds that the morning is the fittest time", "takes no more than the ground can spare",
    "may judge of the whole by a small trial", "sets the tender plants beneath a southern wall",
    "trusts experience rather than report", "marks how the wind stands at the turn of the tide",
    "gathers the seed when it is thoroughly dry", "leaves the hives at rest until the spring",
    "measures the height of the sun at noon", "lays up the best part against the winter",
)  # fmt: skip
LINKS = (", and ", "; for ", ", because ", ": yet ", ", whereas ", ", so that ")
NOTES = (
    "this I have tried and found it true", "not so in our country where the frost comes late",
    "see the former chapter for the same rule", "mark this well against the next harvest",
    "my neighbour holds the contrary opinion", "a good rule but seldom kept by any",
    "proved again in the dry summer last year", "the author mistakes the season here",
)  # fmt: skip


def prose(rng: random.Random, sentences: int) -> str:
    def clause() -> str:
        return f"{rng.choice(SUBJECTS)} {rng.choice(CLAUSES)}"

    return " ".join(f"{clause().capitalize()}{rng.choice(LINKS)}{clause()}." for _ in range(sentences))
