"""Each smoother straight from its formula: dictionaries, recursion, and no speed."""

import math
from collections import Counter
from functools import cache
from statistics import linear_regression


class Formulas:
    """`getattr(formulas, method)(history, word)` is P(word | history)."""

    def __init__(self, sentences, order, words):
        self.order = order
        self.words = [*words, "</s>", "<unk>"]
        self.counts = Counter()
        for sentence in sentences:
            tokens = ("<s>", *sentence.split(), "</s>")
            for end in range(1, len(tokens)):
                for start in range(max(end - order + 1, 0), end + 1):
                    self.counts[tokens[start : end + 1]] += 1
        self.continuations = Counter(ngram[1:] for ngram in self.counts if len(ngram) > 1)
        for ngram, count in self.counts.items():
            if self.is_full(ngram):
                self.continuations[ngram] = count
        self.katz = cache(self.katz)

    def is_full(self, ngram):
        return len(ngram) == self.order or ngram[0] == "<s>"

    def after(self, history, counts=None):
        counts = self.counts if counts is None else counts
        return {w: counts[*history, w] for w in self.words if counts[*history, w]}

    def counts_of_counts(self, length, counts=None):
        counts = self.counts if counts is None else counts
        return Counter(count for ngram, count in counts.items() if len(ngram) == length)

    def lower(self, method, history, word, **parameters):
        return method(history[1:], word, **parameters) if history else 1 / len(self.words)

    def mle(self, history, word):
        seen = self.after(history)
        return seen.get(word, 0) / sum(seen.values()) if seen else 0

    def additive(self, history, word, k=1):
        seen = self.after(history)
        return (seen.get(word, 0) + k) / (sum(seen.values()) + k * len(self.words))

    def good_turing(self, history, word, confidence=1.96):
        seen = self.after(history)
        if not seen:
            return 1 / len(self.words)
        full = {
            g: c for g, c in self.counts.items() if self.is_full(g) and len(g) == len(history) + 1
        }
        n = Counter(full.values())
        rs = sorted(n)
        slope = -2
        if len(rs) > 1:
            around = [0, *rs, 2 * rs[-1] - rs[-2]]
            z = [n[r] / ((around[i + 2] - around[i]) / 2) for i, r in enumerate(rs)]
            slope = linear_regression(list(map(math.log, rs)), list(map(math.log, z))).slope
        never_seen = len({g[:-1] for g in full}) * len(self.words) - len(full)
        star, raw = {0: max(n[1], 1) / max(never_seen, 1)}, True
        for r in rs:
            turing, line = (r + 1) * n[r + 1] / n[r], (r + 1) * (r + 1) ** slope / r**slope
            variance = (r + 1) ** 2 * n[r + 1] / n[r] ** 2 * (1 + n[r + 1] / n[r])
            raw = raw and n[r + 1] and abs(turing - line) > confidence * math.sqrt(variance)
            star[r] = turing if raw else line
        return star[seen.get(word, 0)] / sum(star[seen.get(w, 0)] for w in self.words)

    def katz_ratios(self, length, k):
        n = self.counts_of_counts(length)
        for top in range(k, 1, -1):
            if all(n[r] for r in range(1, top + 2)) and (m := (top + 1) * n[top + 1] / n[1]) < 1:
                ratios = {
                    r: ((r + 1) * n[r + 1] / n[r] / r - m) / (1 - m) for r in range(1, top + 1)
                }
                if all(0 < ratio <= 1 for ratio in ratios.values()):
                    return ratios
        return {r: (r - 0.5) / r for r in range(1, k + 1)}

    def katz(self, history, word, k=5):
        seen = self.after(history)
        if not seen:
            return self.lower(self.katz, history, word, k=k)
        ratios = self.katz_ratios(len(history) + 1, k)
        kept = {w: count * ratios.get(count, 1) for w, count in seen.items()}
        total = sum(seen.values()) + (kept == seen)
        if len(seen) == len(self.words):
            total = sum(kept.values())
        if word in seen:
            return kept[word] / total
        unseen = sum(self.lower(self.katz, history, w, k=k) for w in self.words if w not in seen)
        return (1 - sum(kept.values()) / total) * self.lower(self.katz, history, word, k=k) / unseen

    def jelinek_mercer(self, history, word, weight):
        lower = self.lower(self.jelinek_mercer, history, word, weight=weight)
        return (
            weight * self.mle(history, word) + (1 - weight) * lower
            if self.after(history)
            else lower
        )

    def witten_bell(self, history, word, scale=1):
        seen, lower = self.after(history), self.lower(self.witten_bell, history, word, scale=scale)
        novelty = scale * len(seen)
        return (
            (seen.get(word, 0) + novelty * lower) / (sum(seen.values()) + novelty)
            if seen
            else lower
        )

    def discounted(self, history, word, counts, discounts):
        seen = self.after(history, counts)
        lower = self.lower(self.discounted, history, word, counts=counts, discounts=discounts)
        if not seen:
            return lower
        d = discounts(self.counts_of_counts(len(history) + 1, counts))
        taken = {w: d[min(count, 3) - 1] for w, count in seen.items()}
        return (seen.get(word, 0) - taken.get(word, 0) + sum(taken.values()) * lower) / sum(
            seen.values()
        )

    def absolute(self, history, word, discount=None):
        return self.discounted(history, word, self.counts, lambda n: one_discount(n, discount))

    def kneser_ney(self, history, word, discount=None):
        return self.discounted(
            history, word, self.continuations, lambda n: one_discount(n, discount)
        )

    def modified_kneser_ney(self, history, word, d2=None):
        def discounts(n):
            first, second, third = three_discounts(n)
            return first, d2 or second, third

        return self.discounted(history, word, self.continuations, discounts)


def one_discount(n, fixed):
    return [fixed or (n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5)] * 3


def three_discounts(n):
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        found = 1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]
        if min(found) > 0:
            return found
    return 0.5, 1, 1.5
