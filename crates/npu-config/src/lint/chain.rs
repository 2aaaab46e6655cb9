//! Chains of `inherit`: each section with all that it is meant to inherit.

use core::iter::successors;
use core::str::FromStr;

use super::key::{Key, Kind};
use super::outline::{Entry, Outline, Section, Values};
use crate::prelude::*;
use crate::{Areas, Memory, Port};

/// Each selectable section with what it inherits, in the order of the text.
pub(super) struct InheritChains<'o>(Vec<InheritChain<'o>>);

pub(super) struct InheritChain<'o> {
    pub(super) kind: Kind,
    pub(super) section: &'o Section<'o>,
    /// Its keys in every file, and those of `[DEFAULT]`.
    pub(super) own: Values<'o>,
    /// An index into [`InheritChains`].
    parent: Option<usize>,
    /// Its own keys and the inherited ones, unless its `inherit` leads nowhere.
    pub(super) values: Option<Values<'o>>,
}

impl<'o> InheritChains<'o> {
    pub(super) fn of(outline: &'o Outline<'o>) -> Self {
        let sections = Vec::from_iter(outline.selectable());
        let chain = |&(kind, section)| {
            let own = outline.own_values(section);
            let link = own.get(&Key::Inherit);
            let parent = link.and_then(|link| outline.parent(section, link));
            InheritChain {
                parent: parent.and_then(|it| sections.iter().position(|(_, s)| s.name == it.name)),
                values: None,
                kind,
                section,
                own,
            }
        };
        let mut all = Self(sections.iter().map(chain).collect());
        for index in 0..all.0.len() {
            all.0[index].values = all.gather(&all.0[index]);
        }
        all
    }

    fn gather(&self, chain: &InheritChain<'o>) -> Option<Values<'o>> {
        let mut values = chain.own.clone();
        let mut root = chain;
        for ancestor in self.ancestors(chain) {
            for (&key, &entry) in ancestor.own.iter().filter(|_| ancestor.kind == chain.kind) {
                values.entry(key).or_insert(entry);
            }
            root = ancestor;
        }
        (!root.own.contains_key(&Key::Inherit)).then_some(values)
    }

    /// The parent, its parent and so on. A cycle is cut after it has come round.
    pub(super) fn ancestors(
        &self,
        child: &InheritChain,
    ) -> impl Iterator<Item = &InheritChain<'o>> {
        let indices = successors(child.parent, |&index| self.0[index].parent);
        indices.take(self.0.len()).map(|index| &self.0[index])
    }

    pub(super) fn children(
        &self,
        parent: &InheritChain,
    ) -> impl Iterator<Item = &InheritChain<'o>> {
        let at = parent.section.header.at.clone();
        let is_parent = move |index: usize| self.0[index].section.header.at == at;
        (self.0.iter()).filter(move |child| child.parent.is_some_and(&is_parent))
    }

    /// The sections of one kind, but for those that are only there to be inherited from.
    pub(super) fn usable(&self, kind: Kind) -> impl Iterator<Item = &InheritChain<'o>> {
        let is_usable = |it: &&InheritChain| it.is_complete() || self.children(it).next().is_none();
        self.iter()
            .filter(move |it| it.kind == kind)
            .filter(is_usable)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &InheritChain<'o>> {
        self.0.iter()
    }
}

impl<'o> InheritChain<'o> {
    pub(super) fn link(&self) -> Option<&'o Entry<'o>> {
        self.own.get(&Key::Inherit).copied()
    }

    /// Those of `keys` that it is known not to have.
    pub(super) fn lacks(&self, mut keys: Vec<Key>) -> Vec<Key> {
        keys.retain(|key| self.values.as_ref().is_some_and(|it| !it.contains_key(key)));
        keys
    }

    /// Whether it fills both ports, or places all three areas.
    pub(super) fn is_complete(&self) -> bool {
        self.values.is_some() && self.lacks(self.kind.links()).is_empty()
    }
}

/// The memory on each port.
pub(super) type Ports = [Memory; 2];

impl InheritChain<'_> {
    /// A system config's memories, unless a name is not known.
    pub(super) fn ports(&self) -> Option<Ports> {
        let [first, second] = Port::BOTH.map(|port| self.named(Key::Port(port), Memory::Sram));
        Some([first?, second?])
    }

    /// A memory mode's ports, unless a name is not known.
    pub(super) fn areas(&self) -> Option<Areas<Port>> {
        Areas::try_from_fn(|area| self.named(Key::Area(area), Port::Axi0).ok_or(())).ok()
    }

    /// The name that `key` gives, or else the front end's `default`.
    fn named<T: FromStr>(&self, key: Key, default: T) -> Option<T> {
        match self.values.as_ref()?.get(&key) {
            Some(entry) => entry.bare().parse().ok(),
            None => Some(default),
        }
    }
}
