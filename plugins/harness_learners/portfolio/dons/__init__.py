"""The Damped Online Newton Step, alone and under PAE."""
