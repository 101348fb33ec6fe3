"""The support vector machines of Klöppel et al., on grey matter maps."""
