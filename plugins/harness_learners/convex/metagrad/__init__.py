"""MetaGrad: online Newton steps at many rates, under weights tilted by the rate."""
