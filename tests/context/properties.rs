//! For any text around it, a region is all that a sync changes.

#[path = "../../pan-config/src/properties/texts.rs"]
mod texts;

use proptest::prelude::*;
use texts::{awkward, plain, seeded};

use crate::fixture::{BEGIN, END, PROJECT, shop};
use crate::support::World;

#[test]
fn sync_keeps_every_byte_outside_the_region_and_is_idempotent() {
    let shop = shop(&World::new());
    let around = || prop_oneof![3 => plain(), 1 => awkward()];
    let synced = std::cell::Cell::new(0);
    proptest!(seeded(150), |(above in around(), below in around(), layer in awkward())| {
        let (above, below) = (format!("{above}\n{BEGIN}"), format!("{END}\n{below}"));
        let before = format!("{above}\nOld.\n{below}");
        shop.write("shop/AGENTS.md", &before);
        shop.write(PROJECT, format!("New.\n{layer}"));
        let first = shop.pan("context sync --layer project");
        let after = shop.read("shop/AGENTS.md");
        if first.status == Some(0) {
            // A fence may have made the old region a quotation, which stays whole.
            prop_assert!(after.starts_with(&before) || (after.starts_with(&above) && after.ends_with(&below)));
            prop_assert!(after.contains("New."));
            shop.pan("context sync --layer project").ok().never_says("Wrote");
            synced.set(synced.get() + 1);
        } else {
            first.fails("AGENTS.md:");
            prop_assert_eq!(&after, &before);
        }
        prop_assert_eq!(shop.read("shop/AGENTS.md"), after);
    });
    assert!(synced.get() > 100, "only {} cases were synced", synced.get());
}
