"""SELDnet (Adavanne, Politis and Virtanen, 2019), trained on scenes from `earshot simulate`."""
