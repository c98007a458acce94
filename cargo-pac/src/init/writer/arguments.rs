//! An expression for each argument, from fields of the action.

use super::choose::{CLOSURES, OUTSIDE};
use super::names::{is_drawn, is_name};
use super::{Draft, Reason, Role, Writer};
use crate::api::{DefId, Effect, Method, Name, Receiver, Ty};
use syn::{Fields, Item, Visibility};

const DEEPEST: usize = 3;
const MOST_VARIANTS: usize = 8;
const OUTSIDE_TYPES: [&str; 12] = [
    "Path",
    "PathBuf",
    "OsStr",
    "OsString",
    "SocketAddr",
    "SocketAddrV4",
    "SocketAddrV6",
    "IpAddr",
    "Command",
    "Url",
    "Uri",
    "RawFd",
];
const OUTSIDE_WORDS: [&str; 17] = [
    "path",
    "file",
    "filename",
    "dir",
    "directory",
    "folder",
    "addr",
    "address",
    "host",
    "hostname",
    "url",
    "uri",
    "endpoint",
    "cmd",
    "command",
    "program",
    "port",
];
/// An integer of such a name may be allocated, grown to, or counted up to.
const SIZES: [&str; 18] = [
    "cap",
    "capacity",
    "size",
    "len",
    "length",
    "additional",
    "count",
    "n",
    "amount",
    "times",
    "steps",
    "distance",
    "bits",
    "slot",
    "index",
    "idx",
    "position",
    "pos",
];

/// Whether a text of this name may be a path, an address or a command.
fn is_named_like_outside(name: &str, ty: &Ty) -> bool {
    let is_text = ty.has(&|part| ["str", "String"].contains(&part.standard().0)) || name == "port";
    let is_outside =
        |word: &str| [word, word.trim_end_matches('s')].iter().any(|it| OUTSIDE_WORDS.contains(it));
    is_text && name.to_lowercase().split('_').any(is_outside)
}

impl Writer<'_> {
    pub(super) fn arguments(
        &mut self,
        draft: &mut Draft,
        method: &Method,
    ) -> Result<String, Reason> {
        let each = method.inputs.iter().map(|(name, ty)| self.argument(draft, name, ty));
        Ok(each.collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    pub(super) fn argument(
        &mut self,
        draft: &mut Draft,
        name: &str,
        ty: &Ty,
    ) -> Result<String, Reason> {
        let is_outside = |part: &Ty| match part {
            Ty::Named(Name::Def(def), _) => OUTSIDE_TYPES.contains(&self.index.name(*def)),
            Ty::Named(name, _) => OUTSIDE_TYPES.contains(&name.word()),
            _ => false,
        };
        // Only where the body calls a crate that is not read does the name have to tell.
        let is_unread = draft.call.effects.contains(&Effect::OtherCrate);
        if ty.has(&is_outside) || (is_unread && is_named_like_outside(name, ty)) {
            return Err(OUTSIDE.to_owned());
        }
        if name == "hash" && ty.standard().0 == "u64" {
            return Err("takes a hash, which differs from run to run".to_owned());
        }
        if is_drawn(ty) {
            let range = match ty.standard().0 {
                _ if !name.split('_').any(|it| SIZES.contains(&it)) => "",
                "u32" | "u64" => "#[action(range = 0..=4096)] ",
                "i32" | "i64" => "#[action(range = -4096..=4096)] ",
                _ => "",
            };
            let declaration = format!("{range}{}", self.write(ty, "'static")?);
            return Ok(self.field(draft, name, declaration));
        }
        if let Some(handles) = self.part(Role::Handles, ty) {
            let pick = self.field(draft, name, "Pick");
            let (pattern, getter) =
                match ["Copy", "Clone"].map(|it| self.implementation(ty, it).is_some()) {
                    [true, _] => (format!("&{pick}"), "get(PICK)"),
                    // A macro may have derived it.
                    [_, false] if draft.attempt == 0 => (format!("&{pick}"), "get(PICK)"),
                    [_, true] => (pick.clone(), "get(PICK).cloned()"),
                    _ => (pick.clone(), "take(PICK)"),
                };
            let getter = getter.replace("PICK", &pick);
            draft.setup.push(format!(
                "let Some({pattern}) = {}.{getter} else {{ return reply!(false) }};",
                handles.name
            ));
            draft.call.can_refuse = true;
            return Ok(pick);
        }
        if let Some(spare) = self.part(Role::Spare, ty) {
            return Ok(self.moved_out(&spare));
        }
        if let Some(core) = self.part(Role::Core, ty) {
            return Ok(self.fresh(&core));
        }
        match ty {
            Ty::Ref { is_mut, lifetime, to } => {
                let lasts = lifetime
                    .as_ref()
                    .is_some_and(|it| it == "'static" || draft.lasting.contains(it));
                self.borrowed(draft, name, to, *is_mut, lasts)
            }
            Ty::Array(item, len)
                if matches!(**len, Ty::Const(_))
                    && matches!(**item, Ty::Ref { is_mut: false, .. }) =>
            {
                let owned = Ty::Array(Box::new(item.without_refs().clone()), len.clone());
                Ok(format!("{}.each_ref()", self.argument(draft, name, &owned)?))
            }
            Ty::Tuple(parts) => {
                let parts: Result<Vec<_>, _> =
                    parts.iter().map(|part| self.argument(draft, name, part)).collect();
                Ok(format!("({},)", parts?.join(", ")))
            }
            Ty::Any(bounds) => match bounds.iter().find(|it| CLOSURES.contains(&it.name.word())) {
                Some(bound) => self.closure(draft, bound),
                None => {
                    let chosen = self.meeting(bounds, draft.attempt);
                    self.argument(draft, name, &chosen)
                }
            },
            Ty::Named(Name::Def(def), _) if draft.depth < DEEPEST => {
                draft.depth += 1;
                let built = self.built(draft, name, *def, ty);
                draft.depth -= 1;
                built
            }
            Ty::Named(Name::Stub(def), _) if self.index.is_clock_trait(*def) => {
                self.test_clock(*def)
            }
            Ty::Named(stub @ Name::Stub(_), _) => Ok(format!("{}::default()", self.path(stub)?)),
            Ty::Named(foreign @ Name::Foreign(_), args) => self.foreign(draft, name, foreign, args),
            _ => Err(format!("no `{}` can be made", self.write(ty, "'_")?)),
        }
    }

    fn foreign(
        &mut self,
        draft: &mut Draft,
        name: &str,
        foreign: &Name,
        args: &[Ty],
    ) -> Result<String, Reason> {
        let list = |item: &Ty| Ty::foreign("Vec", [item.clone()]);
        Ok(match (foreign.word(), args) {
            ("Box" | "Rc" | "Arc", [inner])
                if inner.standard().0 != "str" && !matches!(inner, Ty::Slice(_)) =>
            {
                format!("{}::new({})", self.path(foreign)?, self.argument(draft, name, inner)?)
            }
            ("Box" | "Rc" | "Arc" | "Cow", [Ty::Slice(item)]) => {
                format!("{}.into()", self.argument(draft, name, &list(item))?)
            }
            ("Box" | "Rc" | "Arc" | "Cow", [_]) => {
                format!("{}.into()", self.argument(draft, name, &Ty::foreign("String", []))?)
            }
            ("Option", [inner]) => format!("Some({})", self.argument(draft, name, inner)?),
            ("Result", [inner, Ty::Named(Name::Foreign(error), _)])
                if is_drawn(inner) && is_name(error) =>
            {
                let inner = self.argument(draft, name, &Ty::foreign("Option", [inner.clone()]))?;
                format!("{inner}.ok_or_else({error}::default)")
            }
            ("Vec", [Ty::Ref { to, .. }]) if is_drawn(to) => {
                format!("&{}", self.argument(draft, name, &list(to))?)
            }
            ("Vec", [inner]) => format!("vec![{}]", self.argument(draft, name, inner)?),
            ("IntoIter", [item]) => {
                format!("{}.into_iter()", self.argument(draft, name, &list(item))?)
            }
            ("VecDeque" | "BTreeSet" | "HashSet" | "BinaryHeap" | "LinkedList", [item, ..])
                if is_drawn(item) =>
            {
                format!("{}.into_iter().collect()", self.argument(draft, name, &list(item))?)
            }
            ("Cursor", [inner]) => {
                format!("{}::new({})", self.path(foreign)?, self.argument(draft, name, inner)?)
            }
            ("SeekFrom", []) => format!(
                "{}::Current({})",
                self.path(foreign)?,
                self.field(draft, name, "#[action(range = -8..=8)] i64")
            ),
            (word, _) if word.starts_with("NonZero") => {
                let written = args.first().map_or(word["NonZero".len()..].to_lowercase(), |it| {
                    it.standard().0.to_owned()
                });
                let number = self.field(draft, name, format!("#[action(range = 1..=8)] {written}"));
                format!("{}::new({number}).unwrap()", self.path(foreign)?)
            }
            ("Instant", []) if self.plan.has_runtime && !foreign.is_standard() => {
                let after =
                    self.argument(draft, "after", &Ty::foreign("std::time::Duration", []))?;
                format!("tokio::time::Instant::now() + {after}")
            }
            ("Instant" | "SystemTime", []) => {
                let after =
                    self.argument(draft, "after", &Ty::foreign("std::time::Duration", []))?;
                draft.call.effects.insert(Effect::Clock);
                format!("{}::now() + {after}", self.path(foreign)?)
            }
            _ => "Default::default()".to_owned(),
        })
    }

    fn borrowed(
        &mut self,
        draft: &mut Draft,
        name: &str,
        to: &Ty,
        is_mut: bool,
        lasts: bool,
    ) -> Result<String, Reason> {
        if let Some(part) = [Role::Spare, Role::Lent]
            .iter()
            .find_map(|&role| self.part(role, to).filter(|_| is_mut || role == Role::Spare))
        {
            return Ok(if part.place == part.name {
                format!("&{}{}", if is_mut { "mut " } else { "" }, part.name)
            } else {
                part.name
            });
        }
        if let Some(handles) = self.part(Role::Handles, to) {
            let (pick, getter) =
                (self.field(draft, name, "Pick"), if is_mut { "get_mut" } else { "get" });
            draft.setup.push(format!(
                "let Some({pick}) = {}.{getter}({pick}) else {{ return reply!(false) }};",
                handles.name
            ));
            draft.call.can_refuse = true;
            return Ok(pick);
        }
        let owned = match (to, to.standard().0) {
            (_, "Context") => return Ok("&mut Context::from_waker(Waker::noop())".to_owned()),
            (_, "Waker") => return Ok("Waker::noop()".to_owned()),
            (_, "str") => Ty::foreign("String", []),
            (Ty::Slice(item), _) => Ty::foreign("Vec", [(**item).clone()]),
            _ => to.clone(),
        };
        let mut value = self.argument(draft, name, &owned)?;
        let is_constant = is_name(&value) && value == value.to_uppercase();
        if lasts && !is_constant {
            return Ok(if owned == *to {
                format!("Box::leak(Box::new({value}))")
            } else {
                format!("{value}.leak()")
            });
        }
        if !is_mut {
            return Ok(if value.contains(' ') && !value.ends_with(')') {
                format!("&({value})")
            } else {
                format!("&{value}")
            });
        }
        if let Some(field) = draft.call.fields.iter_mut().find(|field| field.name == value) {
            field.is_mut = true;
        } else {
            let variable = self.variable(draft, name);
            draft.setup.push(format!(
                "let mut {variable} = {};",
                std::mem::replace(&mut value, variable.clone())
            ));
        }
        draft.filled.extend((draft.attempt < 2).then(|| value.clone()));
        Ok(format!("&mut {value}"))
    }

    /// One of the crate's own types: from its variants, its public fields, or a constructor.
    fn built(
        &mut self,
        draft: &mut Draft,
        name: &str,
        def: DefId,
        ty: &Ty,
    ) -> Result<String, Reason> {
        let (index, path) = (self.index, self.path(&Name::Def(def))?);
        let is_sealed = |attributes: &[syn::Attribute]| {
            attributes.iter().any(|it| it.path().is_ident("non_exhaustive"))
        };
        match index.item(def) {
            Item::Enum(it)
                if it.variants.iter().all(|it| it.fields.is_empty())
                    && ["Clone", "Debug"]
                        .iter()
                        .all(|it| self.implementation(ty, it).is_some()) =>
            {
                let values = Vec::from_iter(
                    it.variants
                        .iter()
                        .take(MOST_VARIANTS)
                        .map(|it| format!("{path}::{}", it.ident)),
                );
                return Ok(self.field(
                    draft,
                    name,
                    format!("#[action(values = [{}])] {path}", values.join(", ")),
                ));
            }
            Item::Enum(it) => {
                let (choice, mut ways) = (self.variable(draft, name), Vec::new());
                for variant in
                    it.variants.iter().filter(|it| !is_sealed(&it.attrs)).take(MOST_VARIANTS)
                {
                    let before = draft.call.fields.len();
                    match self.literal(
                        draft,
                        ty,
                        &format!("{path}::{}", variant.ident),
                        &variant.fields,
                    ) {
                        Ok(way) => ways.push(way),
                        Err(_) => draft.call.fields.truncate(before),
                    }
                }
                if let Some(last) = ways.pop() {
                    if ways.is_empty() {
                        return Ok(last);
                    }
                    let choice = self.field(
                        draft,
                        &choice,
                        format!("#[action(range = 0..={})] u8", ways.len()),
                    );
                    let arms: String = ways
                        .iter()
                        .enumerate()
                        .map(|(nth, way)| format!("{nth} => {way}, "))
                        .collect();
                    return Ok(format!("match {choice} {{ {arms}_ => {last} }}"));
                }
            }
            Item::Struct(it)
                if !is_sealed(&it.attrs)
                    && it.fields.iter().all(|it| matches!(it.vis, Visibility::Public(_))) =>
            {
                return self.literal(draft, ty, &path, &it.fields);
            }
            _ => {}
        }
        let is_one = |def: DefId| matches!(index.item(def), Item::Const(it) if index.type_in(def, &it.ty) == *ty);
        if let Some(constant) =
            self.exports.iter().find(|(def, _)| is_one(**def)).map(|(_, path)| path.clone())
        {
            return Ok(self.import(&constant));
        }
        let mut constructors: Vec<Method> =
            self.methods(ty).into_iter().map(|(_, method)| method).collect();
        constructors.retain(|it| {
            it.receiver == Receiver::None
                && it.is_owed()
                && it.output.def() == Some(def)
                && it.generics.params.is_empty()
        });
        // One that takes something gives more than one value.
        constructors.sort_by_key(|it| (it.inputs.is_empty(), it.name != "new", it.inputs.len()));
        for constructor in constructors.iter().filter(|it| {
            super::docs::panics(&it.docs).is_none() && !["now", "from"].contains(&it.name.as_str())
        }) {
            let before = (draft.call.clone(), draft.setup.clone());
            match self.admit(draft, constructor).and_then(|()| self.arguments(draft, constructor)) {
                Ok(arguments) => return Ok(format!("{path}::{}({arguments})", constructor.name)),
                Err(_) => (draft.call, draft.setup) = before,
            }
        }
        Err(format!("no `{}` can be made", index.name(def)))
    }

    fn literal(
        &mut self,
        draft: &mut Draft,
        ty: &Ty,
        path: &str,
        fields: &Fields,
    ) -> Result<String, Reason> {
        let Ty::Named(Name::Def(def), args) = ty else { return Ok(path.to_owned()) };
        let (given, mut values) = (self.index.generics(*def).given(args), Vec::new());
        for field in fields {
            let name = field.ident.as_ref().map(ToString::to_string);
            let ty = self.index.type_in(*def, &field.ty).substitute(&given);
            let value = self.argument(draft, name.as_deref().unwrap_or_default(), &ty)?;
            values.push(
                name.filter(|name| *name != value)
                    .map_or(value.clone(), |name| format!("{name}: {value}")),
            );
        }
        Ok(match fields {
            Fields::Named(_) => format!("{path} {{ {} }}", values.join(", ")),
            Fields::Unnamed(_) => format!("{path}({})", values.join(", ")),
            Fields::Unit => path.to_owned(),
        })
    }
}
