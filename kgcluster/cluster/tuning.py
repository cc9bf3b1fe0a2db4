"""The constants that shape the default method's results: what each does, and how it was set.

`benchmarks.quality_tuning` tries `K_WEIGHTS` and `UNEVEN_MARGIN` on left-out corpora. Several settings score
alike there; the defaults are ones that also keep the core corpora's scores.
Unless its comment says otherwise, any other value was chosen for the best mean accuracy and NMI on the core
corpora of docs/quality.md and on samples of them. After a change, run `python -m benchmarks.quality`; a
difference of under 0.3 in the mean is noise.

A pair of values goes with a pair of `..._LENGTHS`: the first holds when the median text has the first number
of terms, the second at the second, and between them the value is interpolated.
"""

from typing import NamedTuple

# Weights of the views

# Each view's starting weight, against the others in its table.
VECTOR_WEIGHTS = {"encoder": 3.0, "static": 1.0}
LEXICAL_WEIGHTS = {"terms": 1.0, "names": 0.2}
LEXICON_WEIGHTS = {"concepts": 2.0, "frames": 0.5, "supersenses": 0.5, "domains": 0.3}
SYNTACTIC_WEIGHTS = {"noun-phrases": 0.3}
# Between these numbers of rows, the lexicon's weights are multiplied by these. In full at every size, they
# cost 0.7 of mean NMI.
LEXICON_ROWS, LEXICON_NEEDS = (0, 1_800), (1.0, 0.1)
# The most that the user's vocabulary can earn, beside the terms' 1. It was not tuned.
VOCABULARY_WEIGHT = 0.3
# Between these shares of jargon among its terms, it gains up to half of all the weight. They lie between
# general thesauri and a table of product codes.
JARGON_SHARES = (0.25, 0.6)
# A concept that more rows than this have is dropped. It says little, and the search for neighbours pays the
# square of its frequency. It bounds cost.
MAX_CONCEPT_ROWS = 500
# A view that earns no more than this is dropped, and one that cannot earn more is not read.
MIN_VIEW_WEIGHT = 0.05
# A view's weight is multiplied by its odds of agreeing with the reference embedding, to this power.
AGREEMENT_POWER = 3
# The reference embedding's rows, dimensions and neighbours, and the rows compared with it. They bound cost.
REFERENCE_ROWS, REFERENCE_DIMENSIONS, REFERENCE_NEIGHBOURS, AGREEMENT_ROWS = 2_500, 48, 12, 500
# The graph's share of the weight, beside the vectors. At 0.6, technical abstracts lose 3 points of NMI.
GRAPH_SHARE_LENGTHS, GRAPH_SHARES = (5, 50), (0.08, 0.45)
# The encoder is weaker in Chinese, so the graph's share there rises to these as the corpus grows between
# these numbers of terms, and so tells more of each word. Set on thucnews, thucnews-titles and their samples.
CHINESE_GRAPH_SHARES, CHINESE_TERMS = (0.5, 0.8), (2_000, 10_000)
# The rows are in several languages if this share of them is not in the commonest. It was not tuned.
MIXED_SHARE = 0.05
# The share of the views made from words, where they would mislead: in several languages, or beside a user's
# vectors that they disagree with. On mixed-languages, anything up to 0.15 scores alike.
SUBORDINATE_SHARE = 0.08
# Between these agreements with a user's vectors, those views regain their usual share. On four corpora,
# MiniLM gave 0.61 to 0.81, and vectors made from the true classes, or from others, gave under 0.4.
OWN_VECTOR_AGREEMENTS = (0.4, 0.6)
# A language's offset: the axes that stand for subjects, and the fewest rows that it is estimated from.
SUBJECT_AXES, MIN_LANGUAGE_ROWS = 6, 8
# It counts fully when the language's rows spread along those axes nearly as the main language's do. On
# mixed-languages, whole languages gave 1.15 to 1.19, and single subjects 0.3 to 1.
LANGUAGE_SPREADS = (0.75, 0.95)
# The SVD dimensions of the sparse views, and the share of those views' weight that goes to them.
TOPIC_DIMENSIONS = 128
TOPIC_SHARE, TOPIC_SHARE_WITHOUT_VECTORS = 0.4, 0.15

# Lenses

# The patterns of a view that the vectors are regressed on: one for so many rows, up to a limit. On
# hwu-actions and reuters-places, 30 to 60 scored alike, and 10 far lower.
ROWS_PER_PATTERN, MAX_PATTERNS = 8, 60
# The regression's ridge penalty for each row. A twentieth of it scored within 3 points.
PROJECTION_RIDGE = 0.001
# --apart-from drops a feature if it explains this share of its variance. On airline, that is the brands'
# names. At 0.02 the score is the same, and "call" and "hold" go too.
EXPLAINED_SHARE = 0.1

# Neighbours and smoothing

# Of more rows than this, a sample is fitted and the rest are placed. It bounds time and memory.
MAX_FITTED_ROWS = 100_000
# The principal components of the dense columns that are kept.
DIMENSIONS = 200
# Of those, the partition uses two a cluster, within these bounds.
MIN_DIMENSIONS, MAX_DIMENSIONS = 48, 160
# A row links to a quarter of a mean cluster, within these bounds, but never to more than half of one.
MIN_NEIGHBOURS, MAX_NEIGHBOURS = 12, 25
# Above this many rows, neighbours come from an index. It is faster well before that, but misses rows that
# share only rare words: on 18,846 newsgroup posts it cost 0.5 of NMI, and 2.9 without vectors.
MAX_EXACT_ROWS = 25_000
INDEX_DIMENSIONS = 128
# From this many rows, the neighbours are cached.
MIN_REMEMBERED_ROWS = 5_000
# The weight of a link that one end chose, beside 1 more if both did.
ONE_WAY_WEIGHT = 0.25
# How many times each point is replaced by the mean of its neighbours.
SMOOTHING_STEPS = 3

# Choosing k


class KWeights(NamedTuple):
    """A cut scores its silhouette + `modularity` × its modularity - `penalty` × ln k.

    Two causes of groups that are not subjects add to the penalty. `events`: long texts form tight groups,
    such as the reports of one event, and so do short ones without vectors. `chance`: so do a few rows.
    """

    modularity: float
    penalty: float
    events: float
    chance: float


K_WEIGHTS = KWeights(modularity=0.35, penalty=0.01, events=0.03, chance=0.045)
# Scores that differ by about this much are alike, and k is taken from among them.
SCORE_NOISE = 0.004
# `events` goes from not counting to counting fully between these lengths, and between these peaks of
# modularity: under the first there are no tight groups to guard against. Of the corpora, only ohsumed has
# long texts and a low peak, so no other corpus confirms that pair.
CHOOSE_K_LENGTHS, TIGHT_MODULARITIES = (5, 20), (0.62, 0.76)
# `chance` counts fully up to the first number of rows, and not at all from the second.
# The first was set on samples of a few hundred rows, where the chosen k is sensitive to it.
CHOOSE_K_SIZES = (350, 1_500)
# An even cut that trails the uneven one by this much has no say. Set on samples with one large class.
DECISIVE_SILHOUETTE = 0.07
# The highest k tried gives clusters of this mean size, within these bounds. They bound cost.
MIN_MEAN_SIZE, MAX_K = 40, (240, 1_000)
CHOOSE_K_DIMENSIONS = 128
# The rows that a silhouette is averaged over. It bounds cost.
SILHOUETTE_ROWS = 3_000

# The initial partition

# It is merged from twice k small groups, and this many more.
SPARE_GROUPS = 40
# How many more clusters, as a share of k, each round of splitting and merging makes.
SPLIT_SHARES = (0.3, 0.15)
# The power of Ward's size factor in the uneven tree. At 0, outliers take the clusters. It was set on the
# core and field corpora, and on samples with one large class.
EVENNESS = 0.25
# The lead that the uneven partition needs. A lower one finds more dominant themes, and merges more
# classes that are only alike.
UNEVEN_MARGIN = 0.005
# A theme with this share of the rows dominates, and its lead counts this many times. Samples with one large
# class gave 0.62 or more, and airline's heap of vague tweets up to 0.56.
DOMINANT_SHARE, DOMINANT_FACTOR = 0.6, 2.0
# A floor under the lead's second factor, so that a far better partition wins even if it is no less even.
MIN_SKEW = 0.1
# The centre that is put back is at most this large beside the rest, in squared length. Some encoders crowd
# all texts into a narrow cone, where every angle is small. The packaged ones stay under it.
MAX_SHARED_ODDS = 1.0
# A text counts for all its copies once it has this many times the median text's. Fewer are mostly accidents
# of an export. It was not tuned.
MIN_COPIES = 5

# The classifier, and refinement by it

# The weights of the linear discriminant, of naive Bayes and of the log of a cluster's size.
DISCRIMINANT_WEIGHT, BAYES_WEIGHT, PRIOR_WEIGHT = 0.25, 1.0, 0.25
# The covariance is shrunk towards a sphere. With this many rows a cluster, it gets half its highest weight.
SHRINKAGE_ROWS = 80
# A floor on the total variance within clusters, which keeps the covariance invertible.
MIN_VARIANCE = 0.01
# Naive Bayes' additive smoothing.
BAYES_ALPHA = 0.04
# The rounds that each candidate partition gets, and those that the better one gets after them.
TRIAL_ROUNDS, REFINEMENT_ROUNDS = 2, 5
# Rows of a smaller cluster stay in it: with one left out, too little of it would remain to learn from.
MIN_REFINED_SIZE = 3
# Neighbours' votes weigh VOTE_WEIGHT + VOTE_ROWS / the mean cluster size, counted as at least VOTE_MIN_SIZE.
VOTE_WEIGHT, VOTE_ROWS, VOTE_MIN_SIZE = 1.0, 150, 25
# The share of a row's membership that it takes from its neighbours after each round.
NEIGHBOUR_SHARE = 0.3

# Confidence and misfits

# The odds of a cluster that trails the best score, and the weights of the signs that it is one subject:
# see confidence.py. `benchmarks.calibration` fits them to accuracy, and scores them on corpora left out.
# Of the first two, only the ratio matters much.
ODDS_SCALE, ODDS_POWER = 27.0, 12.5
SOUNDNESS_WEIGHTS, SOUNDNESS_NEIGHBOURS = (0.96, -4.22, 1.21), 15
# The misfit rule changes no cluster, so it was not tuned for accuracy; `--table growth` counts its flags.
# A misfit's cosine to its centre is under this share of the median, and this many deviations below it.
MISFIT_SHARE, MISFIT_DEVIATIONS = 0.4, 2.0
# A misfit's confidence is multiplied by this.
MISFIT_DISCOUNT = 0.5

# New themes. These were set on the core corpora alone; `benchmarks.monthly` scores them on any.

# A new row is surprising if chance would give it so many new neighbours this rarely, among any of these
# numbers of them. The larger numbers serve when most rows are new.
NOVELTY_CHANCE, NOVELTY_NEIGHBOURS = 0.001, (10, 20, 40, 80)
# Surprising rows are grouped by their links to this many neighbours. A higher resolution splits subjects.
THEME_LINKS, THEME_RESOLUTION = 20, 0.1
# A group is a theme's core if it has this many rows, and this share of their closest neighbours are new.
MIN_THEME_CORE, THEME_NEWNESS, THEME_NEIGHBOURS = 5, 0.75, 8
# For some rounds, a new row joins a theme that has this share of its closest neighbours.
THEME_ROUNDS, THEME_VOTE = 6, 0.25
MIN_THEME_SIZE = 8
# The most earlier rows that are compared with the new ones, unless more than that arrive. It bounds cost.
NOVELTY_ROWS = 4_000
# The confidence left to a new theme's document in its nearest cluster: about one in twenty belongs there.
NEW_THEME_CONFIDENCE = 0.05
# The rounds of refinement in a refresh.
SETTLING_ROUNDS = 4
# What a turn to another cluster costs a text of two sentences, in typical cosines to a centre. It grows with
# the logarithm of their number. Set on pairs of banking77's questions, where 0.1 to 0.3 scored alike.
TURN_COST = 0.2

# Steering

# The rounds of seeded k-means, and how far each pulls a centre back to its seed.
SEED_ROUNDS, SEED_PULL = 10, 0.3
# A cluster that is named for words holds about this many rows at most for each that uses them. Not tuned.
SEED_REACH = 3
# Seed words with less of a row's TF-IDF weight do not tie it. One mention in a long article has about half.
PASSING_USE = 0.1
# The regression that takes ignored words out of the vectors: its ridge penalty, and the scale of the other
# words' topics in it. No benchmark covers these two.
IGNORE_RIDGE, IGNORE_TOPIC_SCALE = 0.1, 0.5

# The tree. These were not tuned: they choose the levels that are shown, and change no score.

# A level has at least this many times the clusters of the one above it.
LEVEL_RATIO = 2
# There is a finer level only if its clusters would have this many rows on average.
MIN_SUBCLUSTER_SIZE = 10

# The published methods' defaults. These were set on banking77, clinc150, reuters, agnews, stackoverflow
# and the first three draws of each of the three-layer paper's samples.

# A cluster of twice the mean size costs a row that joins it this share of a typical row's similarity.
BALANCE = 0.6
# In each round, the rows may change cluster in so many turns. The centres follow after each turn.
REASSIGNING_TURNS, REASSIGNING_ROUNDS = 4, 6
# The lexical, syntactic and semantic layers' say at equal `layer_weights`.
LAYER_SCALES = (1.0, 0.03, 0.3)
# A row has half a mean cluster's size of neighbours, within these bounds.
MERGE_NEIGHBOURS = (5, 30)
# A feature proposes only this many rows as neighbours, those where it weighs most. Not tuned.
ROWS_A_FEATURE = 500
# The neighbour graph has this many axes for each cluster, up to the second number in all.
GRAPH_AXES, MAX_GRAPH_AXES = 4, 300
# The steps of the random walk that places a row on those axes.
WALK_STEPS = 8
# A word keeps a concept if its contexts, on so many axes, have this cosine to the concept's other words'.
CONTEXT_AXES, MIN_SUPPORT = 100, 0.1
# A word or a concept in fewer rows has too few contexts to judge by, and the lexicon is believed.
MIN_CONTEXTS = 3
