/* The files of core/render/assets as C strings. See render.mk. */
#ifndef CORE_RENDER_ASSETS_H
#define CORE_RENDER_ASSETS_H

extern const char asset_timeline_css[];

/* What every page has. */
extern const char asset_page_html[], asset_page_css[];

/* Each page's own. A script includes all that it imports. */
extern const char asset_fleet_html[], asset_fleet_js[];
extern const char asset_app_html[], asset_app_js[];
extern const char asset_diff_html[], asset_diff_js[];
extern const char asset_trends_html[], asset_trends_js[];

#endif
