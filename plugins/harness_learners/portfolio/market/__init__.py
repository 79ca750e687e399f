"""The classic market strategies. They bet on patterns in prices, and none bounds its regret."""
