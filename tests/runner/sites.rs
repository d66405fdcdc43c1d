//! Finds the unsafe code of a crate by parsing its source, which the command never does, and requires
//! an entry of the report for each site.
//!
//! What a `#[cfg]` guards is left out, and so are the items that a macro writes.

use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, Signature, TraitItem};

use crate::report::Report;

/// An item that has unsafe code.
#[derive(Clone, Debug, PartialEq)]
struct Site {
    file: PathBuf,
    /// Its entry starts on one of these.
    lines: std::ops::RangeInclusive<usize>,
    /// A part of its entry's name.
    name: String,
}

/// `root` is the crate's first file, named from `folder`.
pub fn judge(report: &Report, folder: &Path, root: &Path) -> Result<(), String> {
    let is_listed = |site: &Site| {
        report.functions.iter().any(|it| {
            site.file == Path::new(&it.location.file)
                && site.lines.contains(&(it.location.line as usize))
                && it.name.contains(&site.name)
        })
    };
    match find(folder, root).into_iter().find(|site| !is_listed(site)) {
        Some(Site { file, lines, name }) => Err(format!(
            "`{name}` at {}:{} is unsafe, and has no entry in the report.",
            file.display(),
            lines.start()
        )),
        None => Ok(()),
    }
}

fn find(folder: &Path, root: &Path) -> Vec<Site> {
    let modules = root.parent().unwrap().to_owned();
    let mut finder = Finder { folder, file: root.into(), modules, item: None, sites: Vec::new() };
    finder.read();
    finder.sites.dedup();
    finder.sites
}

struct Finder<'a> {
    folder: &'a Path,
    file: PathBuf,
    /// Where the files of the present module's children are.
    modules: PathBuf,
    /// The innermost one.
    item: Option<Site>,
    sites: Vec<Site>,
}

impl Finder<'_> {
    fn read(&mut self) {
        let text = std::fs::read_to_string(self.folder.join(&self.file)).unwrap();
        self.visit_file(&syn::parse_file(&text).unwrap());
    }

    /// `last` is the last token of the item that its entry may start at.
    fn enter(&mut self, whole: Span, last: Span, name: String, visit: impl FnOnce(&mut Self)) {
        let lines = whole.start().line..=last.end().line;
        let outer = self.item.replace(Site { file: self.file.clone(), lines, name });
        visit(self);
        self.item = outer;
    }

    fn enter_named(&mut self, whole: Span, name: &syn::Ident, visit: impl FnOnce(&mut Self)) {
        self.enter(whole, name.span(), name.to_string().replace("r#", ""), visit);
    }

    fn function(&mut self, whole: Span, signature: &Signature, body: &syn::Block) {
        self.enter_named(whole, &signature.ident, |finder| {
            finder.note(signature.unsafety.is_some());
            finder.visit_block(body);
        });
    }

    fn note(&mut self, is_unsafe: bool) {
        self.sites.extend(self.item.clone().filter(|_| is_unsafe));
    }

    fn module(&mut self, module: &syn::ItemMod) {
        let (file, modules) = (self.file.clone(), self.modules.clone());
        self.modules.push(module.ident.to_string());
        let files = [self.modules.with_extension("rs"), self.modules.join("mod.rs")];
        let named = module.attrs.iter().find_map(|attribute| match &attribute.meta {
            syn::Meta::NameValue(it) if it.path.is_ident("path") => {
                let text = it.value.span().source_text()?;
                Some(file.with_file_name(text.trim_matches('"')))
            }
            _ => None,
        });
        match named.into_iter().chain(files).find(|file| self.folder.join(file).exists()) {
            Some(file) if module.content.is_none() => {
                self.file = file;
                self.read();
            }
            _ => visit::visit_item_mod(self, module),
        }
        (self.file, self.modules) = (file, modules);
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &Item) {
        let whole = item.span();
        match item {
            Item::Fn(it) if !has(&it.attrs, "cfg") && !has(&it.attrs, "test") => {
                self.function(whole, &it.sig, &it.block)
            }
            Item::Const(syn::ItemConst { attrs, ident, expr, .. })
            | Item::Static(syn::ItemStatic { attrs, ident, expr, .. })
                if !has(attrs, "cfg") =>
            {
                self.enter_named(whole, ident, |finder| finder.visit_expr(expr))
            }
            Item::Impl(it) if !has(&it.attrs, "cfg") => {
                self.enter(whole, it.impl_token.span, "unsafe impl ".into(), |finder| {
                    finder.note(it.unsafety.is_some());
                    it.items.iter().for_each(|item| finder.visit_impl_item(item));
                })
            }
            Item::Trait(it) if !has(&it.attrs, "cfg") => visit::visit_item_trait(self, it),
            Item::Mod(it) if !has(&it.attrs, "cfg") => self.module(it),
            Item::Macro(syn::ItemMacro { attrs, ident: Some(name), mac, .. })
                if has(attrs, "macro_export") && !has(attrs, "cfg") =>
            {
                self.enter_named(whole, name, |finder| finder.visit_macro(mac))
            }
            _ => {}
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(it) if !has(&it.attrs, "cfg") => {
                self.function(it.span(), &it.sig, &it.block)
            }
            ImplItem::Const(it) if !has(&it.attrs, "cfg") => {
                self.enter_named(it.span(), &it.ident, |finder| finder.visit_expr(&it.expr))
            }
            _ => {}
        }
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        if let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(body), .. }) = item
            && !has(attrs, "cfg")
        {
            self.function(item.span(), sig, body);
        }
    }

    fn visit_expr_unsafe(&mut self, block: &syn::ExprUnsafe) {
        self.note(!has(&block.attrs, "cfg"));
        visit::visit_expr_unsafe(self, block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.note(says_unsafe(call.tokens.clone()));
    }
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

fn says_unsafe(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == "unsafe",
        TokenTree::Group(group) => says_unsafe(group.stream()),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}
