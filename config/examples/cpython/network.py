import networkx as nx


def network(nodes: int, p: float):
    """The clusters of a network in which each pair of nodes is linked with chance p"""
    graph = nx.gnp_random_graph(nodes, p)
    sizes = [len(cluster) for cluster in nx.connected_components(graph)]
    return {"connected": len(sizes) == 1, "largest": max(sizes) / nodes}
