//! The values of one cron field.

use std::fmt;

/// Numbers from 0 to 63.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Set(u64);

impl Set {
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const HOURS: Self = Self::range(0, 23);
    pub(super) const DAYS: Self = Self::range(1, 31);
    pub(super) const MONTHS: Self = Self::range(1, 12);
    /// Sunday is 0.
    pub(super) const WEEK: Self = Self::range(0, 6);
    pub(super) const WORKING_WEEK: Self = Self::range(1, 5);

    pub(super) const fn of(value: i8) -> Self {
        Self(1 << value)
    }

    pub(super) const fn range(first: i8, last: i8) -> Self {
        Self((u64::MAX << first) & (u64::MAX >> (63 - last)))
    }

    /// The members from `first` to `last`, wrapping around the end as Friday to Monday does.
    pub(super) fn wrapping_range(self, first: i8, last: i8) -> Self {
        self.filter(|value| (value - first).rem_euclid(64) <= (last - first).rem_euclid(64))
    }

    /// The first and last member, if this is a [`Self::wrapping_range`] of `cycle` that has at least
    /// three members and is not the whole of it.
    pub(super) fn wrapping_ends(self, cycle: Self) -> Option<(i8, i8)> {
        let ends = self.iter().flat_map(|first| self.iter().map(move |last| (first, last)));
        ends.filter(|_| self.len() >= 3 && self != cycle)
            .find(|(first, last)| cycle.wrapping_range(*first, *last) == self)
    }

    pub(super) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn filter(self, keep: impl Fn(i8) -> bool) -> Self {
        self.iter().filter(|value| keep(*value)).collect()
    }

    pub(super) fn is_subset(self, other: Self) -> bool {
        self.without(other).is_empty()
    }

    pub(super) fn contains(self, value: i8) -> bool {
        self.0 & (1 << value) != 0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The lowest member of a set that has any.
    pub(super) fn first(self) -> i8 {
        self.0.trailing_zeros() as i8
    }

    /// The member, if there is just one.
    pub(super) fn single(self) -> Option<i8> {
        (self.len() == 1).then(|| self.first())
    }

    pub(super) fn iter(self) -> impl Iterator<Item = i8> + Clone {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.checked_sub(1)?));
        rests.filter(|rest| *rest != 0).map(|rest| Self(rest).first())
    }

    /// The distance between members, if there are three or more and it is constant.
    pub(super) fn step(self) -> Option<i8> {
        let mut gaps = self.iter().zip(self.iter().skip(1)).map(|(a, b)| b - a);
        gaps.next().filter(|first| self.len() >= 3 && gaps.all(|gap| gap == *first))
    }

    /// The first and last of each run of three or more consecutive members. Any other member
    /// is both ends of its own span.
    pub(super) fn spans(self) -> Vec<(i8, i8)> {
        let members: Vec<_> = self.iter().collect();
        let spans = members.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match *run {
            [first, _, .., last] => vec![(first, last)],
            _ => run.iter().map(|&member| (member, member)).collect(),
        });
        spans.collect()
    }
}

impl FromIterator<i8> for Set {
    fn from_iter<I: IntoIterator<Item = i8>>(values: I) -> Self {
        values.into_iter().map(Self::of).fold(Self::EMPTY, Self::union)
    }
}

/// As cron writes it: `0,1,17-23`.
impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = |(a, b): (i8, i8)| if a == b { format!("{a}") } else { format!("{a}-{b}") };
        f.write_str(&self.spans().into_iter().map(write).collect::<Vec<_>>().join(","))
    }
}
