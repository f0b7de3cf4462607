# %% [markdown]
# # 8. MADDPG
#
# In a doubles match, each player sees only their own side of things. But in practice their coach watches the whole court, and can say: "That was the right shot. It failed because your partner was late."
#
# Our independent agents had no such coach. Yet notice who needs to know what. The actor has to play, so it must manage on its own observation. The critic is used *only in training*, where we have everything in the buffer. So let it see everything.
#
# That is **MADDPG**, multi-agent DDPG (Lowe and others, 2017): centralised training, decentralised play.
#
# *60 minutes. You will build it, and then watch it play tennis.*

# %%
from collections.abc import Sequence

import torch
from torch import Tensor

from course_lib import Batch, Parts, Run, Workbook, check
from course_lib.ddpg import Learner
from course_lib.demos.messages import show_messages
from course_lib.demos.rivals import rival_teams
from course_lib.networks import Network
from course_lib.plots import show
from course_lib.plots.curves import compare_runs
from course_lib.plots.tournament import plot_cross_play
from course_lib.training import cross_play
from course_lib.widgets import episodes_lab, watch

book = Workbook("08_maddpg", globals())

# %% [markdown]
# ## A critic that sees everyone
#
# *2 minutes in.*
#
# Write $s_i$ and $a_i$ for what agent $i$ sees and does. (Formulas count agents from 1, and code from 0.) Every agent still has its own actor and its own critic.
#
# | | Actor | Critic |
# |---|---|---|
# | independent | $\mu_1(s_1)$ | $Q_1(s_1,\; a_1)$ |
# | MADDPG | $\mu_1(s_1)$ | $Q_1(s_1, s_2,\; a_1, a_2)$ |
#
# Given *everyone's* actions, what happens next is just physics. It no longer depends on how the partner chooses, so old rows are true again. This is the surface that stood still in the last lesson's lab.
#
# <details><summary><b>Think first.</b> If the critics all see the same things, why have one for each agent?</summary>
#
# Each predicts its own agent's return, and the agents' rewards can differ. They could even be opponents.
#
# </details>
#
# A network knows its inputs only by position, so we must fix an order and keep to it everywhere. Ours is **own agent first**, and then the others in their usual order. With three agents:
#
# | critic of | sees |
# |---|---|
# | agent 0 | 0, 1, 2 |
# | agent 1 | 1, 0, 2 |
# | agent 2 | 2, 0, 1 |

# %% [markdown]
# ### Exercise 8.1: `joint_input`
#
# *About 4 minutes.*
#
# Here `parts` is simply a list with one tensor per agent, and not the object from lesson 6. In the next three exercises, call `joint_input` directly.
#
# <details><summary>Hint: how do I list everyone but i?</summary>
#
# `parts[:i]` comes before and `parts[i + 1 :]` after. Slices make new lists, so the caller's is left alone.
#
# </details>
#
# <details><summary>Hint: how do I join them?</summary>
#
# `torch.cat(tensors, dim=-1)`.
#
# </details>

# %%
# exercise: joint_input

# %%
joint_input = book.use("joint_input")
for i in range(3):
    print(i, joint_input(i, [torch.tensor([0]), torch.tensor([1, 1]), torch.tensor([2])]))

# %% [markdown]
# With that, we can dress the team's batches up as a single agent's, and reuse your `critic_loss` as it is.

# %% [markdown]
# ### Exercise 8.2: `central_batch`
#
# *About 4 minutes.*
#
# <details><summary>Hint: how do I get one field from every agent?</summary>
#
# `[batch.obs for batch in batches]` is a list that `joint_input` can take.
#
# </details>
#
# <details><summary>Hint: which fields are joined?</summary>
#
# The three that describe the world. The reward and the ending come straight from `batches[i]`.
#
# </details>

# %%
# exercise: central_batch

# %% [markdown]
# ## The target
#
# *14 minutes in.*
#
# The Bellman equation has not changed: reward now, plus the discounted value of what comes next. But the critic now needs *everyone's* next action. Each agent's target actor supplies its own, from its own next observation:
#
# $$y_1 = r_1 + \gamma\,(1 - \text{terminated}_1)\;Q_1'\big(s_1', s_2',\; \mu_1'(s_1'),\, \mu_2'(s_2')\big).$$
#
# This is where a partner's progress comes in. The stored step may be old, but the future is always valued with the partner as it is now, give or take the target's lag.

# %% [markdown]
# ### Exercise 8.3: `maddpg_td_target`
#
# *About 8 minutes.*
#
# <details><summary>Hint: how do I get the next actions?</summary>
#
# Make a list: `zip` the target actors with the batches, and call each actor on its own batch's `next_obs`.
#
# </details>
#
# <details><summary>Hint: how do I call the critic?</summary>
#
# With two arguments: `joint_input` of the next observations, and `joint_input` of the next actions. The rest is your `td_target`, with agent `i`'s reward and ending.
#
# </details>

# %%
# exercise: maddpg_td_target

# %% [markdown]
# ## The actor
#
# *24 minutes in.*
#
# Agent 1 asks: *in that moment, with my partner doing what it did, what should I have done?* So it replaces only its own action with what its actor would do now. (Some versions also refresh the partner's action, without a gradient. The check accepts both.)
#
# $$L_1 = -\frac1B \sum Q_1\big(s_1, s_2,\; \mu_1(s_1),\; a_2\big).$$
#
# The weights of $\mu_1$ reach $Q_1$ through one slot only. So the chain rule is that of lesson 5, with $\partial Q_1/\partial a_1$ as the slope.
#
# <details><summary><b>Think first.</b> What if the own slot also held the stored action?</summary>
#
# The actor would not appear in the loss at all. It would get no gradient, and never learn.
#
# </details>

# %% [markdown]
# ### Exercise 8.4: `maddpg_actor_loss`
#
# *About 6 minutes.*
#
# <details><summary>Hint: how do I replace one action?</summary>
#
# Make a new list of everyone's stored actions, and overwrite entry `i`.
#
# </details>
#
# <details><summary>Hint: what does actor i see?</summary>
#
# Only `batches[i].obs`. The critic gets the joined observations and the joined actions.
#
# </details>

# %%
# exercise: maddpg_actor_loss

# %% [markdown]
# ## The update
#
# *32 minutes in.*
#
# This is your `ddpg_update` in a loop, with three parts exchanged. A `Learner` has the same six attributes as in lesson 6.
#
# ```python
# parts.maddpg_td_target(i, batches, target_actors, target_critic, gamma)
# parts.critic_loss(critic, parts.central_batch(i, batches), target)
# parts.maddpg_actor_loss(i, batches, actors, critic)
# parts.gradient_step(optimizer, loss)
# parts.soft_update(target, source, tau)
# ```

# %% [markdown]
# ### Exercise 8.5: `maddpg_update`
#
# *About 8 minutes.*
#
# <details><summary>Hint: where do `actors` and `target_actors` come from?</summary>
#
# Build both lists from `learners` before the loop. Then use `enumerate(learners)`.
#
# </details>
#
# <details><summary>Hint: the check says that my targets move too early</summary>
#
# Use a second loop for the soft updates, after the first has finished.
#
# </details>

# %%
# exercise: maddpg_update

# %% [markdown]
# ## Does the coach help?
#
# *41 minutes in.*
#
# Both teams get the same task, settings, seed and number of updates. Only what the critics see differs.

# %%
parts = book.parts()
central = Run("speaker-listener", algo="maddpg", parts=parts, updates=3000)
watch(central)

# %%
alone = Run("speaker-listener", algo="independent", parts=parts, updates=3000)
watch(alone)

# %%
runs = {"MADDPG": central, "independent": alone}
show(compare_runs(runs), "Test scores on speaker-listener, for MADDPG and independent DDPG.")
show_messages(runs)

# %% [markdown]
# Look at MADDPG's messages: a different word for each goal, and a listener who acts on them. Nobody chose those words, and another seed will invent others.
#
# The speaker's critic can now see where the listener was and what it did. It no longer has to treat those as luck, so the effect of the message stands out.

# %% [markdown]
# ## Tennis
#
# *47 minutes in.*
#
# Two rackets, one ball. Each agent sees its own racket and the ball, and chooses how fast to run and whether to jump. A ball over the net earns 0.1. A drop, or a ball hit out, costs 0.01 and ends the episode.
#
# An episode scores the larger of the two players' total rewards. Random play gets about 0.03, and **0.5 counts as solved**: about five balls over the net by one player. Allow a minute for the training.

# %%
tennis = Run("tennis", parts=parts)
watch(tennis)

# %% [markdown]
# The score swings, because one player's new habit can spoil the other's timing. That is why a run keeps the best policy that it has tested. Now press ▶.

# %%
episodes_lab(tennis)

# %% [markdown]
# <details><summary><b>Think first.</b> Nobody is rewarded for helping the other player. Why do they cooperate?</summary>
#
# The only way to hit the ball again is for the partner to send it back. Through the Bellman equation, an easy ball for the partner is worth more than one that it cannot reach.
#
# </details>
#
# <details><summary><b>Think first.</b> Was the central critic needed for tennis?</summary>
#
# Try `Run("tennis", algo="independent", parts=parts)`. Independent learners rally too: the ball tells each player nearly all that it needs. The central critic helps most when your reward hangs on something that only your partner sees or does.
#
# </details>

# %% [markdown]
# ## Change partners
#
# *52 minutes in.*
#
# The course comes with two more teams, trained just like yours from other seeds. Each racket sees the court from its own side, so any left player can meet any right player. **Predict how your player does with a stranger.**

# %%
teams = {"yours": tennis.policy, **rival_teams()}
fig = plot_cross_play(list(teams), cross_play(teams))
show(fig, "Mean tennis scores for each team's left racket with each team's right racket.")

# %% [markdown]
# Strangers can rally, but compare the diagonal, where partners trained together, with the rest. Your agent learnt tennis *with one partner*: where that partner stands, and what balls it sends. A stranger's habits put the ball where your agent has been less often. The more particular a team's habits, the more it loses by changing partners.
#
# For a class tournament, run `tennis.policy.save("your-name.npz")` and hand in that file. `course tournament FOLDER` draws this table for everyone.

# %% [markdown]
# <!-- written: centralised -->
# **In your own words.** The critic sees everything, and the actor does not. Why is that not cheating?
#
# *Double-click here and write your answer.*

# %% [markdown]
# ## What you built
#
# All of it: the noise, the memory, the networks, and the rules by which two agents learn to play together. Save the notebook.
#
# Here, a check stood behind every step. In your own projects there will be none, and a bug will raise no error. Lesson 9 is about finding it anyway.

# %%
book.progress(course=True)
