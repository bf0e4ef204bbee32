"""The classical GLM, fitted by maximum likelihood."""
