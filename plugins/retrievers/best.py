import numpy as np

from ragcore import Hit


def best_hits(positions: np.ndarray, scores: np.ndarray, limit: int) -> list[Hit]:
    """The highest scores, best first, without sorting the rest."""
    chosen = np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))
    chosen = chosen[np.lexsort((positions[chosen], -scores[chosen]))]
    return [Hit(int(positions[index]), float(scores[index])) for index in chosen]
