"""The papers' equations, written slowly and literally. Nothing here comes from bzsl_core."""

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize


def meta_classes(attributes, seen, K, ties="closest", names=None):
    names = range(len(seen)) if names is None or ties == "order" else names
    distances = cdist(attributes, attributes)
    ranked = [
        sorted(set(np.flatnonzero(seen)) - {c}, key=lambda i: (round(row[i], 9), names[i]))
        for c, row in enumerate(distances)
    ]
    members, taken, turns = [others[:K] for others in ranked], [], list(np.flatnonzero(~seen))
    if ties == "closest":
        turns.sort(key=lambda c: (round(distances[c, members[c]].sum(), 9), names[c]))
    for c in turns:
        candidates = [[*ranked[c][: K - 1], last] for last in ranked[c][K - 1 :]]
        members[c] = next((each for each in candidates if set(each) not in taken), members[c])
        taken.append(set(members[c]))
    return members


def reduced(data, n_components):
    train, test = data.X_train.astype(float), data.X_test.astype(float)
    if n_components is None:
        varies = np.ptp(train, axis=0) > 0
        return train[:, varies], test[:, varies]
    pca = PCA(n_components, svd_solver="full").fit(train)
    return pca.transform(train), pca.transform(test)


def log_likelihood(data, p, n_components=None, shots=None, moved_means=None):
    """Equations 3 and 5 to 8. `shots` maps an unseen class to its examples.

    `moved_means` maps one to the mean that replaces its meta-class's.
    """
    diagonal = p.covariance_type == "diag"
    train, test = reduced(data, n_components)
    if diagonal and n_components is None:
        train, test = data.X_train.astype(float), data.X_test.astype(float)
    D, attributes = train.shape[1], data.attributes.to_numpy()
    rows = {c: train[data.train_labels == c] for c in np.flatnonzero(data.seen)}
    mu0 = np.mean([x.mean(axis=0) for x in rows.values()], axis=0)
    pooled = np.mean([scatter(x) / (len(x) - 1) for x in rows.values() if len(x) > 1], axis=0)
    if diagonal:
        b0 = p.b0 or p.a0 * np.diag(pooled).mean() / p.s
        sigma0, prior_dof = 2 * b0 * np.eye(D), 2 * p.a0
    else:
        m = p.m or max(p.m_ratio * D, D + 2)
        sigma0, prior_dof = (m - D - 1) / p.s * pooled, m - D + 1

    columns = []
    for c, members in enumerate(meta_classes(attributes, data.seen, p.n_neighbors, p.ties)):
        weights = [len(rows[i]) * p.kappa1 / (len(rows[i]) + p.kappa1) for i in members]
        kappa_bar = sum(weights) + p.kappa0
        weighted = sum(w * rows[i].mean(axis=0) for w, i in zip(weights, members, strict=True))
        mean = (weighted + p.kappa0 * mu0) / kappa_bar
        if rho := p.prototype_weight:
            mean = (1 - rho) * mean + rho * prototype(attributes, rows, c, p)
        mean = (moved_means or {}).get(c, mean)
        kappa = kappa_bar * p.kappa1 / (kappa_bar + p.kappa1)
        if p.ablation == "flat":
            members, mean, kappa = [], mu0, p.kappa0
        total = sigma0 + sum(scatter(rows[i]) for i in members)
        dof = prior_dof + sum(len(rows[i]) - 1 for i in members)
        if (own := rows.get(c, (shots or {}).get(c))) is not None:
            n, gap = len(own), own.mean(axis=0) - mean
            total = total + scatter(own) + n * kappa / (n + kappa) * np.outer(gap, gap)
            mean = (n * own.mean(axis=0) + kappa * mean) / (n + kappa)
            dof, kappa = dof + n, kappa + n
        shape = total * (kappa + 1) / (kappa * dof)
        if diagonal:
            columns.append(stats.t.logpdf(test, dof, mean, np.sqrt(np.diag(shape))).sum(axis=1))
        else:
            columns.append(stats.multivariate_t(mean, shape, df=dof).logpdf(test))
    return np.column_stack(columns)


def transformed(rows, transform):
    if transform == "sqrt":
        rows = np.sign(rows) * np.abs(rows) ** 0.5
    return rows if transform is None else normalize(rows)


def tied_scores(data, p):
    """The tied family with its bias, transform, shared space and adaptation, without PCA.

    Also gives the means that it ends at.
    """
    train, test = (transformed(X, p.feature_transform) for X in (data.X_train, data.X_test))
    attributes = data.attributes.to_numpy()
    rows = {c: train[data.train_labels == c] for c in np.flatnonzero(data.seen)}
    pooled = np.mean([np.cov(x.T) for x in rows.values()], axis=0)
    sphere = np.diag(pooled).mean() * np.eye(len(pooled))
    inverse = np.linalg.inv((1 - p.shrinkage) * pooled + p.shrinkage * sphere)
    sample_means = np.array([x.mean(axis=0) for x in rows.values()])
    V = np.trace(inverse @ np.cov(sample_means.T, ddof=0))

    priors = []
    for c, members in enumerate(meta_classes(attributes, data.seen, p.n_neighbors, p.ties)):
        weights = [len(rows[i]) * p.kappa1 / (len(rows[i]) + p.kappa1) for i in members]
        weighted = sum(w * rows[i].mean(axis=0) for w, i in zip(weights, members, strict=True))
        kappa_bar = sum(weights) + p.kappa0
        mean = (weighted + p.kappa0 * sample_means.mean(axis=0)) / kappa_bar
        guess = np.zeros((len(attributes), len(mean)))
        if p.shared_weight:
            guess = p.shared_weight * transformed(attributes, p.feature_transform)
        regressed = prototype(attributes, {i: x - guess[i] for i, x in rows.items()}, c, p)
        mean = (1 - p.prototype_weight) * mean + p.prototype_weight * (guess[c] + regressed)
        if c in rows:
            kappa = kappa_bar * p.kappa1 / (kappa_bar + p.kappa1)
            mean = (rows[c].sum(axis=0) + kappa * mean) / (len(rows[c]) + kappa)
        priors.append(mean)

    means, bias = np.array(priors), p.unseen_bias * V * ~data.seen
    for _ in range(p.adapt_steps):
        squared = cdist(test, means, "mahalanobis", VI=inverse) ** 2 - bias
        shares = softmax(-squared / (p.adapt_softness * V), axis=1)
        for c in np.flatnonzero(~data.seen):
            total = p.adapt_kappa + shares[:, c].sum()
            means[c] = (p.adapt_kappa * priors[c] + shares[:, c] @ test) / total
            bias[c] = p.unseen_bias * V * p.adapt_kappa / total
    return -(cdist(test, means, "mahalanobis", VI=inverse) ** 2 - bias) / 2, means


def scatter(rows):
    return (rows - rows.mean(axis=0)).T @ (rows - rows.mean(axis=0))


def prototype(attributes, rows, c, p):
    """Kernel ridge with an intercept, refitted without class c."""
    seen = list(rows)
    squared = np.square(attributes[:, None] - attributes).sum(axis=2)
    between_seen = squared[np.ix_(seen, seen)]
    width = np.median(between_seen[between_seen > 0])
    kernel = np.exp(-squared / width)
    if p.prototype_kernel == "linear":
        kernel = 2 * attributes @ attributes.T / width
    others = [i for i in seen if i != c]
    means = np.array([rows[i].mean(axis=0) for i in others])
    inverse = np.linalg.inv(kernel[np.ix_(others, others)] + p.prototype_ridge * np.eye(len(means)))
    intercept = inverse.sum(axis=0) @ means / inverse.sum()
    return kernel[c, others] @ inverse @ (means - intercept) + intercept


def mixture_log_likelihood(data, K, ridge):
    """The ablation V1."""
    rows = {c: data.X_train[data.train_labels == c] for c in np.flatnonzero(data.seen)}
    pooled = np.mean([np.cov(x.T) for x in rows.values()], axis=0)
    gaussian = {
        c: stats.multivariate_normal(x.mean(axis=0), np.cov(x.T) + ridge * pooled).logpdf(
            data.X_test
        )
        for c, x in rows.items()
    }
    members = meta_classes(data.attributes.to_numpy(), data.seen, K)
    return np.column_stack(
        [
            gaussian[c] if c in rows else logsumexp([gaussian[i] for i in own], axis=0) - np.log(K)
            for c, own in enumerate(members)
        ]
    )


def gzsl_scores(labels, predictions, seen):
    """U, S and H."""
    accuracy = {c: 100 * np.mean(predictions[labels == c] == c) for c in np.unique(labels)}
    U = np.mean([value for c, value in accuracy.items() if not seen[c]])
    S = np.mean([value for c, value in accuracy.items() if seen[c]])
    return U, S, 2 * U * S / (U + S) if U + S else 0.0


def algorithm_1(scores, labels, seen, T):
    """The best α and β on these rows, and the function that corrects others with them."""
    counts = np.array([np.sum(labels == c) + 1 for c in range(len(seen))])
    target = counts / counts.sum()
    model = softmax(scores / T, axis=1).mean(axis=0)
    group = np.array([target[seen == seen[c]].sum() for c in range(len(seen))])

    def predict(rows, alpha, beta):
        return (rows / T + alpha * np.log(target / model) + beta * np.log(group)).argmax(axis=1)

    best, best_h = None, -1
    for alpha in np.arange(20) / 10:
        for beta in np.arange(20) / 10:
            h = gzsl_scores(labels, predict(scores, alpha, beta), seen)[2]
            if h > best_h + 1e-9:
                best, best_h = (alpha, beta), h
    return best, lambda rows: predict(rows, *best)
