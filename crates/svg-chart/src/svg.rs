//! Writing shapes.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Display, Write};

use plain_text::markup;

/// Distances from the left and from the top.
pub type Point = (f64, f64);

/// The names and values of an element's attributes.
pub type Attributes<'a> = &'a [(&'static str, &'a str)];

/// A picture that is being drawn. Later shapes cover earlier ones.
#[derive(Clone, Debug)]
pub struct Svg(String);

impl Svg {
    /// A picture that stands in a page of HTML, and takes its style from there.
    pub fn inline(width: f64, height: f64, attributes: Attributes<'_>) -> Self {
        let mut svg = Self(String::new());
        let tag = format_args!(r#"svg viewBox="0 0 {width} {height}""#);
        svg.element(tag, attributes, ">\n");
        svg
    }

    /// A file of its own, with a white background.
    pub fn page(width: f64, height: f64) -> Self {
        let attributes = [
            ("xmlns", "http://www.w3.org/2000/svg"),
            ("width", &format!("{width}")),
            ("font-family", "sans-serif"),
            ("font-size", "12"),
        ];
        let mut svg = Self::inline(width, height, &attributes);
        svg.rect((0.0, 0.0), (width, height), &[("fill", "white")]);
        svg
    }

    /// A straight line.
    pub fn line(&mut self, from: Point, to: Point, attributes: Attributes<'_>) {
        let tag = format_args!(r#"path d="M{} {}""#, pair(from), pair(to));
        self.element(tag, attributes, "/>");
    }

    /// A line through `points`.
    pub fn polyline(
        &mut self,
        points: impl Iterator<Item = Point> + Clone,
        attributes: Attributes<'_>,
    ) {
        let points = fmt::from_fn(|f| {
            let mut points = points.clone().map(pair).enumerate();
            points.try_for_each(|(n, point)| write!(f, "{}{point}", if n > 0 { " " } else { "" }))
        });
        self.element(
            format_args!(r#"polyline points="{points}""#),
            attributes,
            "/>",
        );
    }

    /// A rectangle from its top left corner to its bottom right one.
    pub fn rect(&mut self, from: Point, to: Point, attributes: Attributes<'_>) {
        let [x, y, width, height] = [from.0, from.1, to.0 - from.0, to.1 - from.1].map(tenths);
        let tag = format_args!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}""#);
        self.element(tag, attributes, "/>");
    }

    /// A circle.
    pub fn circle(&mut self, centre: Point, radius: f64, attributes: Attributes<'_>) {
        let [x, y] = [centre.0, centre.1].map(tenths);
        let tag = format_args!(r#"circle cx="{x}" cy="{y}" r="{radius}""#);
        self.element(tag, attributes, "/>");
    }

    /// Text whose baseline starts `at` a point.
    pub fn text(&mut self, at: Point, attributes: Attributes<'_>, text: impl Display) {
        let [x, y] = [at.0, at.1].map(tenths);
        let end = format_args!(">{}</text>", markup(text));
        self.element(format_args!(r#"text x="{x}" y="{y}""#), attributes, end);
    }

    /// Shows `text` while the pointer rests on what `draw` draws.
    pub fn with_tooltip(&mut self, text: impl Display, draw: impl FnOnce(&mut Self)) {
        self.element("g", &[], format_args!("><title>{}</title>", markup(text)));
        draw(self);
        self.0 += "</g>\n";
    }

    /// The picture's text.
    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }

    fn element(&mut self, tag: impl Display, attributes: Attributes<'_>, end: impl Display) {
        let attributes = fmt::from_fn(|f| {
            let mut attributes = attributes.iter();
            attributes.try_for_each(|(name, value)| write!(f, r#" {name}="{}""#, markup(value)))
        });
        // A string takes whatever is written to it.
        let _ = write!(self.0, "<{tag}{attributes}{end}");
    }
}

/// No screen shows more than a tenth of a unit, and shorter numbers keep a page of trends small.
fn tenths(value: f64) -> f64 {
    libm::round(value * 10.0) / 10.0
}

fn pair((x, y): Point) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{},{}", tenths(x), tenths(y)))
}
