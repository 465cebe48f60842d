"""A KubeRay operator dashboard's panels, found by what they are for and compared with the Ray objects."""
